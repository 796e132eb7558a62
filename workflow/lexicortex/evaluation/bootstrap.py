"""Intervals and tests for mean scores, from resampling blocks of time.

A score's error is split into one part for each block, by leaving that block out. The parts are
averaged over voxels before anything is resampled, so all voxels get the same blocks, however
correlated they are. The parts of two scores on the same blocks subtract, which pairs them.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from lexicortex.arrays import FloatArray, IntArray, unit_columns

MIN_BLOCKS, MAX_BLOCKS = 3, 40
"""In a split. A longer test side gets longer blocks."""
MIN_PARTS = 6
N_RESAMPLES = 4999
CONFIDENCE = 0.95


def count_blocks(n_trs: int, length: int) -> int:
    """How many blocks of at least ``length`` TRs a test side is cut into, or 0 if too few."""
    return 0 if n_trs // length < MIN_BLOCKS else min(n_trs // length, MAX_BLOCKS)


def block_errors(observed: FloatArray, predicted: FloatArray, n_blocks: int) -> list[FloatArray]:
    """Each block's part in the error of r and of R², in the shape (n_blocks, n_targets)."""
    y, p = unit_columns(observed), unit_columns(predicted)
    starts = _starts(len(y), n_blocks)
    n = len(y) - np.diff([*starts, len(y)])[:, None]
    sum_y, sum_p = _without_each(y, starts), _without_each(p, starts)
    yy = _without_each(y * y, starts) - sum_y**2 / n
    pp = _without_each(p * p, starts) - sum_p**2 / n
    yp = _without_each(y * p, starts) - sum_y * sum_p / n
    yy, pp = (np.where(squares > 1e-12, squares, np.inf) for squares in (yy, pp))
    residual = _without_each(np.subtract(observed, predicted, dtype=np.float64) ** 2, starts)
    total = len(y) * observed.var(axis=0, dtype=np.float64)
    unexplained = residual / yy / np.where(total > 0, total, 1)
    return [_jackknife(yp / np.sqrt(yy * pp)), _jackknife(1 - unexplained)]


def mean_errors(values: FloatArray, n_blocks: int) -> FloatArray:
    """Each block's part in the error of a mean over time, which leaves out NaN."""
    starts = _starts(len(values), min(n_blocks, len(values)))
    counts = _without_each(1.0 * ~np.isnan(values), starts)
    return _jackknife(_without_each(np.nan_to_num(values), starts) / np.maximum(counts, 1))


@dataclass(frozen=True)
class Estimate:
    """A mean score, and each block's part in its error. Their squares sum to its variance."""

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

    def test(self) -> dict[str, float]:
        """The symmetric bootstrap-t interval, and the two-sided p-value of a true value of zero."""
        errors, n = self.errors, len(self.errors)
        if n < MIN_PARTS or not np.isfinite([self.value, *errors]).all():
            return dict.fromkeys(("low", "high", "p"), np.nan)
        if not (spread := np.linalg.norm(errors)):
            return {"low": self.value, "high": self.value, "p": np.nan}
        sums, squares = (_draws(n) @ np.column_stack([errors, errors**2])).T
        t = np.abs(sums) / np.sqrt(np.maximum(squares - sums**2 / n, 1e-12 * spread**2))
        reach = np.quantile(t, CONFIDENCE) * spread
        p = (1 + np.count_nonzero(t >= abs(self.value) / spread)) / (1 + N_RESAMPLES)
        return {"low": self.value - reach, "high": self.value + reach, "p": p}


@cache
def _draws(n_blocks: int) -> FloatArray:
    """How often each resample draws each block."""
    chances = np.full(n_blocks, 1 / n_blocks)
    return np.random.default_rng(0).multinomial(n_blocks, chances, N_RESAMPLES).astype(float)


def _starts(n_trs: int, n_blocks: int) -> IntArray:
    return np.arange(n_blocks) * n_trs // n_blocks


def _without_each(values: FloatArray, starts: IntArray) -> FloatArray:
    sums = np.array([block.sum(axis=0) for block in np.split(values, starts[1:])])
    return sums.sum(axis=0) - sums


def _jackknife(without_each: FloatArray) -> FloatArray:
    return np.sqrt(1 - 1 / len(without_each)) * (without_each.mean(axis=0) - without_each)
