"""Run one fit of a study on every split of its protocol, and write its file."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.evaluation.fits import Arrays
from lexicortex.evaluation.fitting import Task
from lexicortex.evaluation.responses import Responses
from lexicortex.features.feature_set import FeatureSet
from lexicortex.protocols.protocol import Split
from lexicortex.statistics.permutation import false_discovery_q, permutation_p
from lexicortex.storage.hdf5 import create_stored

if TYPE_CHECKING:
    from lexicortex.jobs.fits import FitJob


def run_fit(job: FitJob) -> None:
    responses, training = Responses(job.responses), job.training
    splits, (first, *others) = job.protocol.split(responses.lengths), job.features
    best: list[Arrays] = [{} for _ in splits]
    sweeps: list[list[tuple[Any, ...]]] = [[] for _ in splits]
    for layer, own in first.layers().items():
        bands, widths = load_bands([own, *others], job.runs, responses.lengths, training.drift)
        make_mapping = partial(training.mapping.for_fit, widths, gpu=job.gpu)
        task = Task(responses, bands, make_mapping, training.standardize, job.block, job.segment)
        for number, split in enumerate(splits):
            if job.labels.direction == "encoding":
                arrays = task.encode(split, with_terms=bool(job.permutations))
            else:
                arrays = task.decode(split, job.ev_threshold)
            if layer is not None and "r" in arrays:
                arrays["layer"] = np.array(layer)
                sweeps[number].append((layer, _validation(arrays), np.nanmean(arrays["r"])))
            # Only what the training side validated on takes part in this choice.
            if not best[number] or _validation(arrays) > _validation(best[number]):
                best[number] = arrays

    with create_stored(job.output, "fit") as file:
        file.attrs.update(job.labels.columns, simulated=responses.simulated)
        terms = [arrays.pop("terms") for arrays in best if "terms" in arrays]
        if len(terms) == len(splits):
            p = permutation_p(terms, job.permutations, job.protocol.dependence(len(splits)))
            p[np.isnan(sum(arrays["r"] for arrays in best))] = np.nan
            file.update(p=p, q=false_discovery_q(p))
        for number, (split, arrays, sweep) in enumerate(zip(splits, best, sweeps, strict=True)):
            _write_split(file.create_group(f"split{number}"), split, arrays, sweep)


def load_bands(
    bands: Sequence[FeatureSet], runs: Sequence[Run], lengths: Mapping[str, int], drift: float = 0
) -> tuple[dict[str, FloatArray], list[int]]:
    """Feature sets side by side at each run's TRs, by story, and the width of each."""
    joined = {}
    for run in runs:
        joined[run.story] = np.hstack(each := [own.at(run, lengths[run.story]) for own in bands])
    if drift:
        from scipy.ndimage import gaussian_filter1d  # slow to import, and seldom needed

        joined = {s: own - gaussian_filter1d(own, drift, axis=0) for s, own in joined.items()}
    return joined, [own.shape[1] for own in each]


def _validation(arrays: Arrays) -> float:
    return float(arrays.get("validation_r2", -math.inf))


def _write_split(
    group: h5py.Group, split: Split, arrays: Arrays, sweep: Iterable[tuple[Any, ...]]
) -> None:
    group.update(arrays)
    group.update(
        zip(("layers", "layer_validation_r2", "layer_r"), zip(*sweep, strict=True), strict=False)
    )
    group.attrs["stories"], group.attrs["parts"] = zip(*split.runs, strict=True)
    train = split.train.index
    group.update(runs=split.train.runs, train=train, test=split.test.index)
    for fold, (fitted, validated) in enumerate(split.folds):
        group[f"fold{fold}_train"] = train[fitted]
        group[f"fold{fold}_validation"] = train[validated]
