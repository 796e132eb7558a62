"""From the scores of each voxel to the study's long table of means."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lexicortex.arrays import BoolArray, FloatArray
from lexicortex.evaluation.fits import LABELS, ROLES, Arrays, Fit, unrecorded_roles
from lexicortex.evaluation.identification import identification_scores
from lexicortex.evaluation.metrics import normalize_r, normalize_r_squared
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.statistics.bootstrap import RANGES, Estimate, mean_errors
from lexicortex.storage.tsv import read_tsv

COLUMNS = (*LABELS, "metric", "value", "n", "n_left_out", "simulated", "sd", "n_seeds")
LAST_COLUMNS = ["n_voxels", *ROLES]
DEFAULT_FDR = 0.05
MIN_BLOCKS = 3


class Scores(NamedTuple):
    """One split's values of a metric, and the parts of the error of their mean."""

    values: FloatArray
    errors: FloatArray = np.empty(0)


def mean_scores(fits: Iterable[Fit], ev_threshold: float, fdr: float = DEFAULT_FDR) -> pd.DataFrame:
    """One row for each set of labels and metric. Fits with the same labels differ in their seed.

    Besides the columns of ``scores.tsv``, ``errors`` holds those of an `Estimate`.
    """
    scores = _over_seeds([row for fit in fits for row in _rows(fit, ev_threshold, fdr)])
    tests = [
        Estimate(row.value, row.errors).test(*RANGES.get(row.metric, ()))
        for row in scores.itertuples()
    ]
    limits = pd.DataFrame(tests, columns=["low", "high"], dtype=float)
    return scores.drop(columns=LAST_COLUMNS).join([limits, scores[LAST_COLUMNS]])


def voxel_scores(fits: Iterable[Fit]) -> dict[str, FloatArray]:
    """Each voxel's encoding metrics, and its ``ev`` if known, as means over splits and seeds.

    Its ``p`` and ``q`` are the largest of any seed. A sweep also gives its ``best_layer``.
    """
    fits = list(fits)
    splits = [
        _voxel_metrics(arrays, fit)
        | {key: arrays[key] for key in ("ev", "p", "q") if key in arrays}
        for fit in fits
        for arrays in fit.splits
    ]
    stacks = {
        name: np.array([split[name] for split in splits])
        for name in splits[0]
        if all(name in own for own in splits)
    }
    scores = {k: own.max(0) if k in ("p", "q") else own.mean(0) for k, own in stacks.items()}
    is_sweep = "layer_voxel_r" in fits[0].splits[0]
    return scores | {"best_layer": best_layers(fits)} if is_sweep else scores


def best_layers(fits: Sequence[Fit]) -> FloatArray:
    """Each voxel's layer with the best R² on the training folds, as a mean over the splits.

    It is NaN for a voxel that was left out, and for a mapping that validates no single voxels.
    """
    splits = [own for fit in fits for own in fit.splits]
    layers, r = splits[0]["layers"], np.sum([own["r"] for own in splits], axis=0)
    if "layer_voxel_validation_r2" not in splits[0]:
        return r * np.nan
    validated = np.mean([own["layer_voxel_validation_r2"] for own in splits], axis=0)
    return np.where(np.isnan(r), np.nan, layers[validated.argmax(axis=0)])


def read_scores(path: str | Path) -> pd.DataFrame:
    """Read ``scores.tsv``, with its labels as text. A file with no seed columns had one seed."""
    scores = read_tsv(path, text=(*LABELS, *ROLES))
    if "role" not in scores:
        roles = map(unrecorded_roles, scores.model, scores.representation, strict=True)
        scores = scores.join(pd.DataFrame(roles, columns=ROLES))
    absent = {"sd": np.nan, "n_seeds": 1, **dict.fromkeys(["low", "high", "n_voxels"], np.nan)}
    return scores.assign(**{name: value for name, value in absent.items() if name not in scores})


def _over_seeds(records: list[dict[str, Any]]) -> pd.DataFrame:
    rows = pd.DataFrame(records, columns=[*COLUMNS, "errors", *LAST_COLUMNS])
    keys = [*LABELS, "metric"]
    cells = rows.groupby(keys, sort=False)
    seeds, errors = cells.value, rows.errors.to_numpy()
    rows = rows.assign(
        value=seeds.transform("mean"), sd=seeds.transform("std"), n_seeds=seeds.transform("size")
    ).drop_duplicates(keys)
    first = {places[0]: sum(errors[places]) / len(places) for places in cells.indices.values()}
    return rows.assign(errors=pd.Series(first, dtype=object)).reset_index(drop=True)


def _rows(fit: Fit, ev_threshold: float, fdr: float) -> Iterator[dict[str, Any]]:
    """Average over voxels, dimensions or TRs within each split, and then over the splits.

    A mean is missing if any split has nothing to average: the others are a biased sample.
    """
    if fit.labels["direction"] == "encoding":
        splits = [_encoding_scores(arrays, fit, ev_threshold, fdr) for arrays in fit.splits]
    else:
        splits = [_decoding_scores(arrays, fit.labels["voxels"]) for arrays in fit.splits]
    share = PROTOCOLS[fit.labels["protocol"]].dependence(len(splits)) ** 0.5 / len(splits)
    for voxels, metric in splits[0]:
        scores = [split.get((voxels, metric), Scores(np.empty(0))) for split in splits]
        defined = [own.values[~np.isnan(own.values)] for own in scores]
        n, errors = np.mean([len(values) for values in defined]), [own.errors for own in scores]
        yield {
            **fit.labels,
            "voxels": voxels,
            "metric": metric,
            "value": np.mean([values.mean() if len(values) else np.nan for values in defined]),
            "n": n,
            "n_left_out": np.mean([len(own.values) for own in scores]) - n,
            "simulated": fit.simulated,
            "n_voxels": np.mean([_count_voxels(own, voxels, ev_threshold) for own in fit.splits]),
            "errors": share * np.concatenate(errors) if all(map(len, errors)) else np.empty(0),
        }


def _count_voxels(arrays: Arrays, voxels: str, ev_threshold: float) -> int:
    """Those that were predicted, or decoded from."""
    if "r" not in arrays or "voxels" in arrays:
        return int(np.sum(arrays.get("voxels", 0)))
    chosen = arrays.get("ev", np.nan) > ev_threshold if voxels == "high_ev" else True
    return int(np.sum(chosen & ~np.isnan(arrays["r"])))


def _voxel_metrics(arrays: Arrays, fit: Fit, suffix: str = "") -> dict[str, FloatArray]:
    metrics = {"r": arrays[f"r{suffix}"], "r2": arrays[f"r2{suffix}"]}
    if "ceiling" in arrays:
        clip = PROTOCOLS[fit.labels["protocol"]].as_published
        metrics["r_norm"] = normalize_r(metrics["r"], arrays["ceiling"], clip=clip)
        metrics["r2_norm"] = normalize_r_squared(metrics["r2"], arrays["ceiling"])
    return metrics


def encoding_metrics(
    arrays: Arrays, fit: Fit, ev_threshold: float, fdr: float
) -> tuple[dict[str, FloatArray], dict[str, BoolArray]]:
    """One split's metrics for each voxel, and the sets of voxels that they are averaged over."""
    metrics = _voxel_metrics(arrays, fit)
    if "q" in arrays:
        metrics["significant"] = np.where(np.isnan(arrays["q"]), np.nan, arrays["q"] <= fdr)
    sets = {"all": np.ones(len(arrays["r"]), bool)}
    if "ev" in arrays:
        sets["high_ev"] = arrays["ev"] > ev_threshold
    return metrics, sets


def ceiling_parts(arrays: Arrays) -> Arrays:
    """Scores with a row for each part of the test side whose ceiling did not choose its voxels."""
    if "half_ceiling" in arrays:
        return {name.removeprefix("half_"): own for name, own in arrays.items() if "half_" in name}
    if "test_ceiling" not in arrays:
        return {}
    parts = {name: np.asarray(own)[None] for name, own in arrays.items()}
    return parts | {"ceiling": parts["test_ceiling"]}


def _encoding_scores(
    arrays: Arrays, fit: Fit, ev_threshold: float, fdr: float
) -> dict[tuple[str, str], Scores]:
    metrics, sets = encoding_metrics(arrays, fit, ev_threshold, fdr)
    errors = _voxel_metrics(arrays, fit, "_errors") if "r_errors" in arrays else {}
    scores = {
        (voxels, metric): _over_columns(values, errors.get(metric), chosen)
        for voxels, chosen in sets.items()
        for metric, values in metrics.items()
    }
    if parts := ceiling_parts(arrays):
        for metric in ("r", "r2"):
            scores["high_ev", f"{metric}_norm"] = _share_of_ceiling(parts, metric, ev_threshold)
    return scores


def _share_of_ceiling(parts: Arrays, metric: str, ev_threshold: float) -> Scores:
    """The high-EV voxels' mean score over their mean ceiling, on TRs that did not choose them.

    One voxel's ceiling on so few TRs is too noisy to divide by.
    """
    values, ceiling = parts[metric], parts["ceiling"].astype(float)
    high = parts["ev"] > ev_threshold
    chosen = high & ~np.isnan(values + ceiling)
    if not (total := ceiling[chosen].sum()) > 0:
        return Scores(np.full(round(high.sum() / len(high)), np.nan))
    total = np.sqrt(total * chosen.sum()) if metric == "r" else total
    shares = np.full(-(-chosen.sum() // len(high)), values[chosen].sum() / total)
    errors = parts.get(f"{metric}_errors", np.empty((len(high), 0, 1)))
    summed = np.where(chosen[:, None], errors, 0).sum(axis=2, dtype=np.float64)
    return Scores(shares, summed.ravel() / total)


def _decoding_scores(arrays: Arrays, voxels: str) -> dict[tuple[str, str], Scores]:
    if "voxels" not in arrays:
        return {}
    scores = dict.fromkeys(("r2", "cosine", "r"), Scores(np.empty(0)))
    if "r" in arrays:
        for metric in ("r2", "r"):
            scores[metric] = _over_columns(arrays[metric], arrays.get(f"{metric}_errors"), True)
        over_time = {"cosine": arrays["cosine"]}
        if "similarity" in arrays:
            over_time |= identification_scores(arrays["similarity"])
        scores |= {metric: _over_time(values, arrays) for metric, values in over_time.items()}
    return {(voxels, metric): own for metric, own in scores.items()}


def _over_time(values: FloatArray, arrays: Arrays) -> Scores:
    """Ranks have no frequencies, so their errors come from blocks of time.

    They are widened by as much as the same blocks understate the error of the cosine.
    """
    by_frequency = arrays.get("cosine_errors", np.empty(0))
    if values is arrays["cosine"] and len(by_frequency):
        return Scores(values, by_frequency)
    n_blocks = min(int(arrays.get("n_blocks", len(arrays.get("r_errors", ())))), len(values))
    if n_blocks < MIN_BLOCKS:
        return Scores(values)
    by_block = np.linalg.norm(mean_errors(arrays["cosine"], n_blocks))
    widening = max(np.linalg.norm(by_frequency) / (by_block or np.inf), 1)
    return Scores(values, widening * mean_errors(values, n_blocks))


def _over_columns(
    values: FloatArray, errors: FloatArray | None, chosen: BoolArray | bool
) -> Scores:
    chosen = np.broadcast_to(chosen, values.shape)
    if errors is None or not (scored := chosen & ~np.isnan(values)).any():
        return Scores(values[chosen])
    return Scores(values[chosen], errors[:, scored].mean(axis=1, dtype=np.float64))
