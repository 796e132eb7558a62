"""Matrices scaled by the statistics of their training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, IntArray, column_blocks

ROUNDING = 1e-6
"""The share of a column's largest value that computing it may have left in any other."""
LARGEST_SPREAD, FARTHEST = 4, 6


class Scaling(NamedTuple):
    """Each column's statistics in the training rows.

    Attributes
    ----------
    spread : the standard deviation, or 0 for a column that holds nothing to fit
    farthest : the largest distance from the mean
    """

    mean: FloatArray
    spread: FloatArray
    farthest: FloatArray

    def apply(self, values: FloatArray, standardize: bool, test: IntArray | None) -> FloatArray:
        """In place. `Scaled` describes the arguments."""
        values -= self.mean
        values[np.isnan(values)] = 0
        if test is not None:
            size = np.sqrt(np.square(values[test], dtype=np.float64).mean(axis=0))
            huge = size > LARGEST_SPREAD * self.spread
            values[test[:, None], huge] *= self.spread[huge] / size[huge]
            bound = np.maximum(FARTHEST * self.spread, self.farthest)
            np.clip(values, -bound, bound, out=values)
        return _divided(values, self.spread, standardize)


@dataclass(frozen=True)
class Scaled:
    """Runs laid end to end and centred, which are read and scaled a block of columns at a time.

    A column that has NaN, or is constant but for rounding, in the training rows is zero
    throughout. NaN in any other row is zero too, which is the training mean.

    Attributes
    ----------
    runs : matrices of shape (n_trs, n_columns)
    train : the rows whose statistics are used
    standardize : whether to divide by the standard deviation too
    test : if given, a column that barely moves in training is kept from being huge elsewhere
        In these rows it is scaled back to its training size, if it is `LARGEST_SPREAD` times that.
        In any row it is held to its training range, or to `FARTHEST` standard deviations.
    rows, columns : those to give, in ascending order, if not all
    """

    runs: Sequence[Columns]
    train: IntArray
    standardize: bool
    test: IntArray | None = None
    rows: IntArray | None = None
    columns: IntArray | None = None

    @property
    def shape(self) -> tuple[int, int]:
        n_rows = sum(run.shape[0] for run in self.runs) if self.rows is None else len(self.rows)
        return n_rows, self.runs[0].shape[1] if self.columns is None else len(self.columns)

    def only(self, rows: IntArray) -> Self:
        """The same matrix, cut to some rows."""
        return replace(self, rows=rows)

    def __getitem__(self, key: tuple[slice, slice], /) -> FloatArray:
        values, training, mean, spread = self._measure(key[1])
        if self.rows is self.train:
            return _divided(training, spread, self.standardize)[key[0]]
        farthest = spread if self.test is None else np.abs(training).max(axis=0)
        values = Scaling(mean, spread, farthest).apply(values, self.standardize, self.test)
        return (values if self.rows is None else values[self.rows])[key[0]]

    def scaling(self) -> Scaling:
        blocks = column_blocks(self.shape[1], BLOCK_VALUES // len(self.train))
        each = [
            (mean, spread, np.abs(training).max(axis=0))
            for _, training, mean, spread in map(self._measure, blocks)
        ]
        return Scaling(*map(np.concatenate, zip(*each, strict=True)))

    def _measure(self, block: slice) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """All rows as they are, the centred training rows, and the mean and spread of those."""
        values = np.concatenate([self._read(run, block) for run in self.runs], dtype=np.float32)
        training = values[self.train]
        mean = training.mean(axis=0, dtype=np.float64).astype(np.float32)
        training -= mean
        spread = np.sqrt(np.einsum("ij,ij->j", training, training) / len(training))
        live = spread > ROUNDING * np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
        return values, training, mean, np.where(live, spread, 0)

    def _read(self, run: Columns, block: slice) -> FloatArray:
        if self.columns is None:
            return run[:, block]
        chosen = self.columns[block]
        return run[:, chosen[0] : chosen[-1] + 1][:, chosen - chosen[0]]


def _divided(centred: FloatArray, spread: FloatArray, standardize: bool) -> FloatArray:
    if standardize:
        centred /= np.where(spread > 0, spread, 1)
    centred[:, spread == 0] = 0
    return centred
