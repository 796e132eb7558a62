"""From the scores of each voxel to the study's long table of means."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.evaluation.fits import LABELS, Fit
from lexicortex.evaluation.fitting import Arrays
from lexicortex.evaluation.metrics import normalize_r, normalize_r_squared
from lexicortex.tsv import read_tsv

COLUMNS = (*LABELS, "metric", "value", "n", "n_left_out", "simulated", "sd", "n_seeds")
BY_VOXEL = ("r", "r2", "ev", "ceiling")


def mean_scores(fits: Iterable[Fit], ev_threshold: float) -> pd.DataFrame:
    """One row for each set of labels and metric. Fits with the same labels differ in their seed."""
    return _over_seeds([row for fit in fits for row in _rows(fit, ev_threshold)])


def region_scores(
    fits: Iterable[Fit], regions: Mapping[str, IntArray], ev_threshold: float
) -> pd.DataFrame:
    """`mean_scores` of encoding fits, within each region's columns."""
    rows = []
    for fit in fits:
        for region, columns in regions.items():
            splits = [{k: a[k][columns] for k in BY_VOXEL if k in a} for a in fit.splits]
            own = _rows(replace(fit, splits=splits), ev_threshold)
            rows += [{"region": region, **row} for row in own]
    return _over_seeds(rows, "region")


def voxel_scores(fits: Iterable[Fit]) -> dict[str, FloatArray]:
    """Each voxel's encoding metrics, and its ``ev`` if known, as means over splits and seeds."""
    splits = [
        _voxel_metrics(arrays, fit) | ({"ev": arrays["ev"]} if "ev" in arrays else {})
        for fit in fits
        for arrays in fit.splits
    ]
    return {name: np.mean([split[name] for split in splits], axis=0) for name in splits[0]}


def read_scores(path: str | Path) -> pd.DataFrame:
    """Read ``scores.tsv``, with its labels as text. A file with no seed columns had one seed."""
    scores = read_tsv(path, text=LABELS)
    return scores if "sd" in scores else scores.assign(sd=np.nan, n_seeds=1)


def _over_seeds(records: list[dict[str, Any]], *more_labels: str) -> pd.DataFrame:
    rows = pd.DataFrame(records, columns=[*more_labels, *COLUMNS])
    keys = [*more_labels, *LABELS, "metric"]
    seeds = rows.groupby(keys, sort=False).value
    rows = rows.assign(
        value=seeds.transform("mean"), sd=seeds.transform("std"), n_seeds=seeds.transform("size")
    )
    return rows.drop_duplicates(keys, ignore_index=True)


def _rows(fit: Fit, ev_threshold: float) -> Iterator[dict[str, Any]]:
    """Average over voxels, dimensions or TRs within each split, and then over the splits.

    A mean is missing if any split has nothing to average: the others are a biased sample.
    """
    if fit.labels["direction"] == "encoding":
        splits = [_encoding_scores(arrays, fit, ev_threshold) for arrays in fit.splits]
    else:
        splits = [_decoding_scores(arrays, fit.labels["voxels"]) for arrays in fit.splits]
    for voxels, metric in splits[0]:
        scores = [split[voxels, metric] for split in splits]
        defined = [values[~np.isnan(values)] for values in scores]
        n = np.mean([len(values) for values in defined])
        yield {
            **fit.labels,
            "voxels": voxels,
            "metric": metric,
            "value": np.mean([values.mean() if len(values) else np.nan for values in defined]),
            "n": n,
            "n_left_out": np.mean([len(values) for values in scores]) - n,
            "simulated": fit.simulated,
        }


def _voxel_metrics(arrays: Arrays, fit: Fit) -> dict[str, FloatArray]:
    metrics = {"r": arrays["r"], "r2": arrays["r2"]}
    if "ceiling" in arrays:
        clip = fit.labels["protocol"] == "repeat_split"
        metrics["r_norm"] = normalize_r(arrays["r"], arrays["ceiling"], clip=clip)
        metrics["r2_norm"] = normalize_r_squared(arrays["r2"], arrays["ceiling"])
    return metrics


def _encoding_scores(
    arrays: Arrays, fit: Fit, ev_threshold: float
) -> dict[tuple[str, str], FloatArray]:
    metrics = _voxel_metrics(arrays, fit)
    scores = {("all", metric): values for metric, values in metrics.items()}
    if "ev" in arrays:
        high = arrays["ev"] > ev_threshold
        scores |= {("high_ev", metric): values[high] for metric, values in metrics.items()}
    return scores


def _decoding_scores(arrays: Arrays, voxels: str) -> dict[tuple[str, str], FloatArray]:
    if "voxels" not in arrays:
        return {}
    return {(voxels, metric): arrays.get(metric, np.empty(0)) for metric in ("r2", "cosine", "r")}
