"""Fit one cell of a study on every split of its protocol, and write its fit file."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from lexicortex.evaluation.fits import LABELS, Arrays
from lexicortex.evaluation.fitting import Predictor, Task
from lexicortex.evaluation.permutation import Side, false_discovery_q, permutation_p
from lexicortex.evaluation.protocols import PROTOCOLS, Design, Split, dependence
from lexicortex.evaluation.responses import Responses
from lexicortex.features.loading import layers_to_try, load_bands
from lexicortex.storage import create_stored


def run_fit(
    path: str | Path,
    responses_file: str | Path,
    labels: Mapping[str, str],
    make_mapping: Callable[[Sequence[int]], Predictor],
    *,
    features: Sequence[Mapping[str, Any]],
    design: Mapping[str, Any],
    standardize: bool,
    ev_threshold: float | None = None,
    drift: float = 0,
    block: int = 0,
    segment: int = 0,
    permutations: int = 0,
) -> None:
    """Fit every split of the labels' protocol in their direction, and save it with its rows.

    ``features`` and ``drift`` are for `load_bands`, whose widths ``make_mapping`` is given.
    ``design`` holds the fields of `Design`, and `Task` describes ``block`` and ``segment``.
    """
    responses = Responses(responses_file)
    splits = PROTOCOLS[labels["protocol"]](responses.lengths, Design(**design))
    best: list[Arrays] = [{} for _ in splits]
    sweeps: list[list[tuple[Any, ...]]] = [[] for _ in splits]
    for layer in layers_to_try(features):
        bands, widths = load_bands(features, responses.lengths, layer, drift)
        task = Task(responses, bands, partial(make_mapping, widths), standardize, block, segment)
        for number, split in enumerate(splits):
            encoding = labels["direction"] == "encoding"
            arrays = task.encode(split) if encoding else task.decode(split, ev_threshold)
            if layer is not None and "r" in arrays:
                arrays["layer"] = np.array(layer)
                sweeps[number].append((layer, _validation(arrays), np.nanmean(arrays["r"])))
            # Only what the training side validated on takes part in this choice.
            if not best[number] or _validation(arrays) > _validation(best[number]):
                best[number] = arrays

    with create_stored(path, "fit") as file:
        file.attrs.update({key: labels[key] for key in LABELS}, simulated=responses.simulated)
        sides = [
            Side(task.observed(split), predicted, frequencies)
            for split, arrays in zip(splits, best, strict=True)
            if (predicted := arrays.pop("predicted", None)) is not None
            and (frequencies := task.frequencies(split))
        ]
        if permutations and len(sides) == len(splits):
            p = permutation_p(sides, permutations, dependence(labels["protocol"], len(splits)))
            p[np.isnan(sum(arrays["r"] for arrays in best))] = np.nan
            file.update(p=p, q=false_discovery_q(p))
        for number, (split, arrays, sweep) in enumerate(zip(splits, best, sweeps, strict=True)):
            _write_split(file.create_group(f"split{number}"), split, arrays, sweep)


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
