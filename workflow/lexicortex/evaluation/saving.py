"""Write a fitted mapping with the scaling of both its sides. docs/prediction.md has the format."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import h5py

from lexicortex.datasets.run import Run
from lexicortex.evaluation.fits import Arrays
from lexicortex.protocols.protocol import Split
from lexicortex.storage.hdf5 import write_arrays

if TYPE_CHECKING:
    from lexicortex.jobs.fits import FitJob

type Saved = dict[str, Arrays]
"""The arrays of ``inputs``, ``targets`` and ``mapping``, and under no name those of the split."""


def account_of(job: FitJob) -> dict[str, Any]:
    """What a saved mapping needs to know of its fit."""
    return {
        "recipe": job.recipe,
        "origins": json.dumps([own.origin() for own in job.features]),
        "fitted_as": job.training.mapping.name,
        "standardize": job.training.standardize,
        "drift": job.training.drift,
        "tr": job.runs[0].timing.tr,
    }


def save_split(
    file: h5py.File,
    number: int,
    saved: Saved,
    split: Split,
    runs: Sequence[Run],
    lengths: Mapping[str, int],
    layer: int | None,
) -> None:
    """In place of any earlier mapping of that split."""
    last, story = len(split.runs) - 1, split.runs[-1].story
    file.pop(name := f"split{number}", None)
    (group := file.create_group(name)).attrs.update(
        story=story,
        start=next(run.timing.start for run in runs if run.story == story),
        n_trs=lengths[story],
        trains_on_test_run=split.tested(last) is not None,
        **{} if layer is None else {"layer": layer},
    )
    write_arrays(group, {"test": split.test.within(last)})
    for part, own in saved.items():
        write_arrays(group.create_group(part) if part else group, own)
