"""Means within regions, all at once."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from lexicortex.arrays import BoolArray, FloatArray, IntArray
from lexicortex.evaluation.fits import LABELS, ROLES, Arrays, Fit
from lexicortex.evaluation.scores import COLUMNS, DEFAULT_FDR, ceiling_parts, encoding_metrics


class Regions:
    """All of a subject's columns, and then each of ``names``, which it need not have."""

    def __init__(
        self, regions: Mapping[str, IntArray], n_columns: int, names: Sequence[str] | None = None
    ) -> None:
        each = [np.arange(n_columns), *(regions.get(n, np.empty(0, int)) for n in names or regions)]
        starts = np.cumsum([0, *map(len, each)])
        self._members = csr_array(
            (np.ones(starts[-1]), np.concatenate(each), starts), (len(each), n_columns)
        )

    def sums(self, values: FloatArray | IntArray | BoolArray) -> FloatArray:
        """Over the last axis."""
        return (self._members @ values.T.astype(float)).T

    def means(self, values: FloatArray, chosen: BoolArray | bool = True) -> FloatArray:
        """Of each row, over the chosen columns that have no NaN."""
        counts = self.sums(used := chosen & ~np.isnan(values).any(axis=0))
        return self.sums(np.where(used, values, 0)) / np.where(counts > 0, counts, np.nan)


def region_scores(
    fits: Iterable[Fit],
    regions: Mapping[str, IntArray],
    ev_threshold: float,
    fdr: float = DEFAULT_FDR,
) -> pd.DataFrame:
    """The rows of `mean_scores` for encoding fits, within each region's columns."""
    cells: dict[tuple[str, ...], list[FloatArray]] = {}
    within, simulated = None, False
    for fit in fits if regions else ():
        within, simulated = within or Regions(regions, len(fit.splits[0]["r"])), fit.simulated
        splits = [_of_split(arrays, fit, within, ev_threshold, fdr) for arrays in fit.splits]
        labels = [fit.labels[key] for key in (*LABELS[:-1], *ROLES)]
        for key in (key for key in splits[0] if all(key in own for own in splits)):
            cells.setdefault((*labels, *key), []).append(
                np.mean([own[key] for own in splits], axis=0)[:, 1:]
            )
    columns = ["region", *COLUMNS, *ROLES]
    if not cells:
        return pd.DataFrame(columns=columns)
    table = pd.DataFrame([*cells], columns=[*LABELS[:-1], *ROLES, "voxels", "metric"])
    table = table.assign(n_seeds=[*map(len, cells.values())]).take(
        np.arange(len(cells)).repeat(len(regions))
    )
    value, n, n_chosen = np.hstack([np.mean(own, axis=0) for own in cells.values()])
    sd = [
        np.std(own, axis=0, ddof=1)[0] if own[1:] else own[0][0] * np.nan for own in cells.values()
    ]
    numbers = {"value": value, "n": n, "n_left_out": n_chosen - n, "sd": np.hstack(sd)}
    table = table.assign(region=[*regions] * len(cells), simulated=simulated, **numbers)
    return table[columns].reset_index(drop=True)


def _of_split(
    arrays: Arrays, fit: Fit, regions: Regions, ev_threshold: float, fdr: float
) -> dict[tuple[str, str], FloatArray]:
    """For each set of voxels and metric: the mean, the voxels in it, and those chosen."""
    metrics, sets = encoding_metrics(arrays, fit, ev_threshold, fdr)
    scores = {
        (voxels, metric): np.vstack(
            [
                regions.means(values[None], chosen),
                regions.sums(np.array([chosen & ~np.isnan(values), chosen])),
            ]
        )
        for voxels, chosen in sets.items()
        for metric, values in metrics.items()
    }
    for metric in ("r", "r2") if (parts := ceiling_parts(arrays)) else ():
        high = parts["ev"] > ev_threshold
        chosen = high & ~np.isnan(parts[metric] + parts["ceiling"])
        n, total, limit = (
            regions.sums(np.where(chosen, own, 0).sum(axis=0, dtype=float))
            for own in (1, parts[metric], parts["ceiling"])
        )
        limit = np.where(limit > 0, limit, np.nan)
        share = total / (np.sqrt(limit * n) if metric == "r" else limit)
        counted = np.where(limit > 0, np.ceil(n / len(high)), 0)
        n_chosen = np.where(
            limit > 0, counted, (regions.sums(high.sum(axis=0)) / len(high)).round()
        )
        scores["high_ev", f"{metric}_norm"] = np.array([share, counted, n_chosen])
    return scores
