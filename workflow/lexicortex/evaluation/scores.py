"""From the scores of each voxel to the study's long table of means."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray
from lexicortex.evaluation.fits import LABELS, Fit
from lexicortex.evaluation.fitting import Arrays
from lexicortex.evaluation.metrics import normalize_r, normalize_r_squared
from lexicortex.tsv import read_tsv

COLUMNS = (*LABELS, "metric", "value", "n", "n_left_out", "simulated", "sd", "n_seeds")


def mean_scores(fits: Iterable[Fit], ev_threshold: float) -> pd.DataFrame:
    """One row for each set of labels and metric. Fits with the same labels differ in their seed."""
    rows = pd.DataFrame([row for fit in fits for row in _rows(fit, ev_threshold)], columns=COLUMNS)
    seeds = rows.groupby([*LABELS, "metric"], sort=False).value
    rows = rows.assign(
        value=seeds.transform("mean"), sd=seeds.transform("std"), n_seeds=seeds.transform("size")
    )
    return rows.drop_duplicates([*LABELS, "metric"], ignore_index=True)


def read_scores(path: str | Path) -> pd.DataFrame:
    """Read ``scores.tsv``, with its labels as text. A file with no seed columns had one seed."""
    scores = read_tsv(path, text=LABELS)
    return scores if "sd" in scores else scores.assign(sd=np.nan, n_seeds=1)


def _rows(fit: Fit, ev_threshold: float) -> Iterator[dict[str, Any]]:
    """Average over voxels, dimensions or TRs within each split, and then over the splits.

    A mean is missing if any split has nothing to average: the others are a biased sample.
    """
    if fit.labels["direction"] == "encoding":
        clip = fit.labels["protocol"] == "repeat_split"
        splits = [_encoding_scores(arrays, ev_threshold, clip) for arrays in fit.splits]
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


def _encoding_scores(
    arrays: Arrays, ev_threshold: float, clip: bool
) -> dict[tuple[str, str], FloatArray]:
    metrics = {"r": arrays["r"], "r2": arrays["r2"]}
    if "ceiling" in arrays:
        metrics["r_norm"] = normalize_r(arrays["r"], arrays["ceiling"], clip=clip)
        metrics["r2_norm"] = normalize_r_squared(arrays["r2"], arrays["ceiling"])
    scores = {("all", metric): values for metric, values in metrics.items()}
    if "ev" in arrays:
        high = arrays["ev"] > ev_threshold
        scores |= {("high_ev", metric): values[high] for metric, values in metrics.items()}
    return scores


def _decoding_scores(arrays: Arrays, voxels: str) -> dict[tuple[str, str], FloatArray]:
    if "voxels" not in arrays:
        return {}
    return {(voxels, metric): arrays.get(metric, np.empty(0)) for metric in ("r2", "cosine", "r")}
