"""Run one fit of a study on every split of its protocol, and write its file."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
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
    responses, training = Responses(job.responses), job.training
    shared, (first, *others) = _shared_with_last(job, responses), job.features
    if "splits" not in shared:
        shared.update(splits=job.protocol.split(responses.lengths), layers=first.layers())
    splits = shared["splits"]
    best: list[Arrays] = [{} for _ in splits]
    sweeps: list[dict[str, list[Any]]] = [defaultdict(list) for _ in splits]
    for layer, own in shared["layers"].items():
        loaded = shared.get(layer) or load_bands(
            [own, *others], job.runs, responses.lengths, training.drift
        )
        bands, widths, *kept = loaded
        if not kept and _has_room(job, splits, widths, len(shared["layers"])):
            shared[layer] = bands, widths, *(kept := [{}])
        make_mapping = partial(training.mapping.for_fit, widths, gpu=job.gpu)
        task = Task(
            responses,
            bands,
            make_mapping,
            training.standardize,
            job.block,
            job.segment,
            job.runs[0].timing.tr,
            *kept,
        )
        for number, split in enumerate(splits):
            if job.labels.direction == "encoding":
                arrays = task.encode(split, with_terms=bool(job.permutations))
            else:
                arrays = task.decode(split, job.ev_threshold)
            of_each = arrays.pop("voxel_validation_r2", None)
            if layer is not None and "r" in arrays:
                arrays["layer"], sweep = np.array(layer), sweeps[number]
                sweep["layers"].append(layer)
                sweep["layer_validation_r2"].append(_validation(arrays))
                sweep["layer_r"].append(np.nanmean(arrays["r"]))
                if job.labels.direction == "encoding":
                    sweep["layer_voxel_r"].append(arrays["r"].astype(np.float32))
                    if of_each is not None:
                        sweep["layer_voxel_validation_r2"].append(of_each.astype(np.float32))
            # Only what the training side validated on takes part in this choice.
            if not best[number] or _validation(arrays) > _validation(best[number]):
                best[number] = arrays

    with create_stored(job.output, "fit") as file:
        file.attrs.update(job.labels.columns, simulated=responses.simulated)
        terms = [arrays.pop("terms") for arrays in best if "terms" in arrays]
        if len(terms) == len(splits):
            p = permutation_p(terms, job.permutations, job.protocol.dependence(len(splits)))
            p[np.isnan(sum(arrays["r"] for arrays in best))] = np.nan
            write_arrays(file, {"p": p, "q": false_discovery_q(p)})
        echoes = [arrays.pop("echoes") for arrays in best if "echoes" in arrays]
        if len(echoes) == len(splits):
            write_arrays(file, {"r_echoes": _over_splits(splits, echoes)})
        for number, (split, arrays, sweep) in enumerate(zip(splits, best, sweeps, strict=True)):
            _write_split(file.create_group(f"split{number}"), split, arrays | sweep)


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
