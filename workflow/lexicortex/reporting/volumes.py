"""Each column's scores as NIfTI, GIFTI or CIFTI files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from lexicortex.anatomy.stored import Anatomy
from lexicortex.arrays import FloatArray
from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.scores import voxel_scores
from lexicortex.storage.records import Record, remove_views
from lexicortex.storage.tsv import write_tsv

type Map = tuple[str, str, FloatArray]
"""A path without its ending, a description, and a value for each column."""


def subject_maps(cells: Iterable[Sequence[Path]], responses: Responses) -> Iterator[Map]:
    """A subject's reliability, and each cell's metrics. A cell has a fit file for each seed."""
    story = responses.test_story
    for name in ("ev", "ceiling") if responses.n_repeats[story] > 1 else ():
        yield name, name, responses.statistic(story, name)
    for cell in cells:
        fits = [read_fit(path) for path in cell]
        for metric, values in voxel_scores(fits).items():
            if metric != "ev":
                yield metric_map(fits[0].labels, metric, values)


def metric_map(labels: Mapping[str, str], metric: str, values: FloatArray) -> Map:
    stem = "{mapping}/{protocol}/{model}/{representation}-".format_map(labels) + metric
    return stem, f"{metric}, {labels['protocol']}", values


def write_maps(listing: Path, anatomy: Anatomy, maps: Iterable[Map], simulated: bool) -> None:
    """Write them beside a list of their paths, in place of any earlier ones."""
    remove_views(folder := listing.parent)
    paths = [
        path
        for stem, description, values in maps
        for path in anatomy.save(values, folder / stem, "simulated " * simulated + description)
    ]
    Record().write(paths)
    write_tsv(pd.DataFrame({"path": [str(path.relative_to(folder)) for path in paths]}), listing)
