"""Intervals and tests for mean scores, from resampling groups of frequencies.

A score's error is split into one part for each group, by leaving that group out. The parts are
averaged over voxels before anything is resampled, so all voxels get the same groups, however
correlated they are. The parts of two scores on the same groups subtract, which pairs them.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from lexicortex.arrays import FloatArray, centre_columns
from lexicortex.statistics.frequencies import Frequencies, sum_groups

MIN_TRS, MAX_GROUPS = 24, 32
"""In a split."""
MIN_PARTS = 6
N_RESAMPLES = 4999
CONFIDENCE = 0.95
RANGES = {
    **dict.fromkeys(("r", "cosine"), (-1.0, 1.0)),
    **dict.fromkeys(("rank_accuracy", "top1", "top5"), (0.0, 1.0)),
    "r2": (-np.inf, 1.0),
}
"""The lowest and the highest value of each metric that has any."""


def count_groups(n_trs: int) -> int:
    """How many groups a test side's frequencies are dealt into, or 0 if it is too short."""
    return 0 if n_trs < MIN_TRS else min(n_trs // 2, MAX_GROUPS)


def score_errors(
    observed: FloatArray, predicted: FloatArray, frequencies: Frequencies
) -> list[FloatArray]:
    """Each group's part in the error of r and of R², in the shape (n_groups, n_targets)."""
    y, p = (frequencies(centre_columns(series)) for series in (observed, predicted))
    missed = y - p
    missed[0] = np.subtract(observed, predicted, dtype=np.float64).sum(axis=0) / np.sqrt(len(y))
    yy, pp, yp, residual = (
        _without_each(sum_groups(terms, count_groups(len(y))))
        for terms in (y * y, p * p, y * p, missed * missed)
    )
    yy, pp = (np.where(own > 1e-12 * own.max(axis=0), own, np.inf) for own in (yy, pp))
    return [_jackknife(yp / np.sqrt(yy * pp)), _jackknife(1 - residual / yy)]


def cosine_errors(
    observed: FloatArray, predicted: FloatArray, frequencies: Frequencies
) -> FloatArray:
    """Each group's part in the error of the mean over time of the rows' cosines."""
    lengths = [
        np.linalg.norm(np.float64(1) * own, axis=1)[:, None] for own in (observed, predicted)
    ]
    scored = (lengths[0] > 0) & (lengths[1] > 0)
    y, p = (
        frequencies(own / np.where(scored, length, np.inf))
        for own, length in zip((observed, predicted), lengths, strict=True)
    )
    yy, pp, yp = (
        _without_each(sum_groups(np.vecdot(a, b), count_groups(len(y))))
        for a, b in ((y, y), (p, p), (y, p))
    )
    return _jackknife(yp / np.sqrt(np.where(yy * pp > 0, yy * pp, np.inf)))


def mean_errors(values: FloatArray, n_blocks: int) -> FloatArray:
    """Each block of time's part in the error of a mean, which leaves out NaN."""
    n_blocks = min(n_blocks, len(values))
    starts = np.arange(n_blocks) * len(values) // n_blocks
    counts, sums = (
        _without_each(np.add.reduceat(own, starts))
        for own in (1.0 * ~np.isnan(values), np.nan_to_num(values))
    )
    return _jackknife(sums / np.maximum(counts, 1))


@dataclass(frozen=True)
class Estimate:
    """A mean score, and the parts of its error. Their squares sum to its variance."""

    value: float
    errors: FloatArray

    def __add__(self, other: Self) -> Self:
        if len(self.errors) != len(other.errors):
            return type(self)(self.value + other.value, np.empty(0))
        return type(self)(self.value + other.value, self.errors + other.errors)

    def __sub__(self, other: Self | float) -> Self:
        if isinstance(other, Estimate):
            return self + type(self)(-other.value, -other.errors)
        return type(self)(self.value - other, self.errors)

    def test(self, lowest: float = -np.inf, highest: float = np.inf) -> dict[str, float]:
        """The symmetric bootstrap-t interval, and the two-sided p-value of a true value of zero.

        A score with two bounds is tested against their middle, under Fisher's transformation,
        since its error shrinks towards them. With an upper bound alone, the interval is cut there.
        """
        errors, n = self.errors, len(self.errors)
        if n < MIN_PARTS or not np.isfinite([self.value, *errors]).all():
            return dict.fromkeys(("low", "high", "p"), np.nan)
        if not (spread := np.linalg.norm(errors)) or not lowest < self.value < highest:
            return {"low": self.value, "high": self.value, "p": np.nan}
        sums, squares = (_draws(n) @ np.column_stack([errors, errors**2])).T
        t = np.abs(sums) / np.sqrt(np.maximum(squares - sums**2 / n, 1e-12 * spread**2))
        sides = np.array([-1, 1]) * np.quantile(t, CONFIDENCE)
        if np.isfinite([lowest, highest]).all():
            middle, half = (highest + lowest) / 2, (highest - lowest) / 2
            z = np.arctanh(share := (self.value - middle) / half)
            spread = spread / half / (1 - share**2)
            (low, high), distance = middle + half * np.tanh(z + sides * spread), abs(z)
        else:
            (low, high), distance = (
                np.minimum(self.value + sides * spread, highest),
                abs(self.value),
            )
        p = (1 + np.count_nonzero(t >= distance / spread)) / (1 + N_RESAMPLES)
        return {"low": low, "high": high, "p": p}


@cache
def _draws(n_parts: int) -> FloatArray:
    """How often each resample draws each part."""
    chances = np.full(n_parts, 1 / n_parts)
    return np.random.default_rng(0).multinomial(n_parts, chances, N_RESAMPLES).astype(float)


def _without_each(sums: FloatArray) -> FloatArray:
    return sums.sum(axis=0) - sums


def _jackknife(without_each: FloatArray) -> FloatArray:
    return np.sqrt(1 - 1 / len(without_each)) * (without_each.mean(axis=0) - without_each)
