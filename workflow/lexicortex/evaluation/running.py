"""Run one fit of a study on every split of its protocol, and write its file."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.evaluation.fits import Arrays
from lexicortex.evaluation.fitting import Task
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.saving import Saved, account_of, save_split
from lexicortex.features.feature_set import FeatureSet
from lexicortex.protocols.protocol import Split
from lexicortex.statistics.echoes import of_blocks, of_mean
from lexicortex.statistics.permutation import false_discovery_q, permutation_p
from lexicortex.storage.hdf5 import create_stored, write_arrays

if TYPE_CHECKING:
    from lexicortex.jobs.fits import FitJob


MOST_SHARED_BYTES = 2e9
LAST_FIT: ContextVar[dict[Hashable, Any] | None] = ContextVar("last_fit", default=None)


@contextmanager
def sharing_inputs() -> Iterator[None]:
    """Within this, a fit takes over the last one's work on its features, if its rows are the same.

    No file of features or words may change meanwhile.
    """
    with LAST_FIT.set({}):
        yield


def run_fit(job: FitJob) -> None:
    responses = Responses(job.responses)
    labels = job.labels.columns | {"simulated": responses.simulated}
    with create_stored(job.outputs[1], "mapping") if job.recipe else nullcontext() as mappings:
        if mappings is not None:
            mappings.attrs.update(labels | account_of(job))
        splits, best = _fit_splits(job, responses, mappings)
    with create_stored(job.output, "fit") as file:
        file.attrs.update(labels)
        terms = [arrays.pop("terms") for arrays in best if "terms" in arrays]
        if len(terms) == len(splits):
            p = permutation_p(terms, job.permutations, job.protocol.dependence(len(splits)))
            p[np.isnan(sum(arrays["r"] for arrays in best))] = np.nan
            write_arrays(file, {"p": p, "q": false_discovery_q(p)})
        echoes = [arrays.pop("echoes") for arrays in best if "echoes" in arrays]
        if len(echoes) == len(splits):
            write_arrays(file, {"r_echoes": _over_splits(splits, echoes)})
        for number, (split, arrays) in enumerate(zip(splits, best, strict=True)):
            _write_split(file.create_group(f"split{number}"), split, arrays)


def _fit_splits(
    job: FitJob, responses: Responses, mappings: h5py.File | None
) -> tuple[list[Split], list[Arrays]]:
    """Each split with the arrays of its best layer, whose mapping goes to the file, if any."""
    shared, (first, *others), training = (
        _shared_with_last(job, responses),
        job.features,
        job.training,
    )
    if "splits" not in shared:
        shared.update(splits=job.protocol.split(responses.lengths), layers=first.layers())
    splits = shared["splits"]
    best: list[Arrays] = [{} for _ in splits]
    sweeps: list[dict[str, Any]] = [defaultdict(list) for _ in splits]
    for layer, own in shared["layers"].items():
        raw, widths, *kept = shared.get(layer) or load_bands(
            [own, *others], job.runs, responses.lengths
        )
        if not kept and _has_room(job, splits, widths, len(shared["layers"])):
            shared[layer] = raw, widths, *(kept := [{}])
        task = Task(
            responses,
            {story: without_running_mean(values, training.drift) for story, values in raw.items()},
            partial(training.mapping.for_fit, widths, gpu=job.gpu),
            training.standardize,
            job.block,
            job.segment,
            job.runs[0].timing.tr,
            *kept,
        )
        for number, split in enumerate(splits):
            saved: Saved = {}
            task = task if mappings is None else replace(task, saved=saved)
            if job.labels.direction == "encoding":
                arrays = task.encode(split, with_terms=bool(job.permutations))
            else:
                arrays = task.decode(split, job.ev_threshold)
            of_each = arrays.pop("voxel_validation_r2", None)
            if layer is not None and "r" in arrays:
                arrays["layer"] = np.array(layer)
                _note_layer(sweeps[number], arrays, of_each, job.labels.direction)
            # Only what the training side validated on takes part in this choice.
            if not best[number] or _validation(arrays) > _validation(best[number]):
                best[number] = arrays
                if mappings is not None and saved:
                    save_split(mappings, number, saved, split, job.runs, responses.lengths, layer)
    return splits, [arrays | sweep for arrays, sweep in zip(best, sweeps, strict=True)]


def _note_layer(
    sweep: dict[str, Any], arrays: Arrays, validated: FloatArray | None, direction: str
) -> None:
    sweep["layers"].append(arrays["layer"])
    sweep["layer_validation_r2"].append(_validation(arrays))
    sweep["layer_r"].append(np.nanmean(arrays["r"]))
    if direction == "encoding":
        sweep["layer_voxel_r"].append(arrays["r"].astype(np.float32))
        if validated is not None:
            sweep["layer_voxel_validation_r2"].append(validated.astype(np.float32))


def _shared_with_last(job: FitJob, responses: Responses) -> dict[Hashable, Any]:
    if (last := LAST_FIT.get()) is None:
        return {}
    drift = [getattr(responses.drift(story), "shape", None) for story in responses.lengths]
    if last.get("key") != (key := (job.design, responses.lengths, drift)):
        last.clear()
        last["key"] = key
    return last


def _has_room(job: FitJob, splits: Sequence[Split], widths: Sequence[int], n_layers: int) -> bool:
    """A decomposition takes about 32 bytes for each row and each of its directions."""
    mapping, n_rows = job.training.mapping.for_fit(widths), len(splits[0].train.index)
    width = sum(widths) * len(getattr(mapping, "delays", [0]))
    size = n_rows * (32 * min(n_rows, width) + 8 * width) * mapping.n_decompositions
    return LAST_FIT.get() is not None and len(splits) * n_layers * size < MOST_SHARED_BYTES


def load_bands(
    bands: Sequence[FeatureSet], runs: Sequence[Run], lengths: Mapping[str, int]
) -> tuple[dict[str, FloatArray], list[int]]:
    """Feature sets side by side at each run's TRs, by story, and the width of each."""
    joined = {}
    for run in runs:
        joined[run.story] = np.hstack(each := [own.at(run, lengths[run.story]) for own in bands])
    return joined, [own.shape[1] for own in each]


def without_running_mean(values: FloatArray, drift: float) -> FloatArray:
    """That is under a Gaussian of ``drift`` TRs. With none, they stay as they are."""
    if not drift:
        return values
    from scipy.ndimage import gaussian_filter1d  # slow to import, and seldom needed

    return values - gaussian_filter1d(values, drift, axis=0)


def _over_splits(splits: Sequence[Split], echoes: Sequence[FloatArray]) -> FloatArray:
    stories = defaultdict(list)
    for split, own in zip(splits, echoes, strict=True):
        stories[split.runs[-1].story].append(own)
    shares = [len(blocks) / len(splits) for blocks in stories.values()]
    return of_mean([*map(of_blocks, stories.values())], shares).astype(np.float16)


def _validation(arrays: Arrays) -> float:
    return float(arrays.get("validation_r2", -math.inf))


def _write_split(group: h5py.Group, split: Split, arrays: Mapping[str, Any]) -> None:
    train = split.train.index
    rows = {"runs": split.train.runs, "train": train, "test": split.test.index}
    for fold, (fitted, validated) in enumerate(split.folds):
        rows |= {f"fold{fold}_train": train[fitted], f"fold{fold}_validation": train[validated]}
    write_arrays(group, {**arrays, **rows})
    group.attrs["stories"], group.attrs["parts"] = zip(*split.runs, strict=True)
