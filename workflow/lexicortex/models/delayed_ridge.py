"""Ridge regression from several earlier or later TRs at once."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, Fold, Rows, column_blocks
from lexicortex.models.devices import NUMPY, Device
from lexicortex.models.ridge import solve_ridge

MAX_DELAYED_VALUES = 2**26
"""Wide inputs with more delayed values than this are used through their kernel alone."""


class DelayedRidge:
    """Predict row ``t`` from the inputs at ``t − d``, for each delay ``d``.

    Inputs outside a row's own run count as zero. A negative delay looks ahead.
    """

    def __init__(
        self, delays: Sequence[int], alphas: Sequence[float], device: Device = NUMPY
    ) -> None:
        self.delays, self.alphas, self.device = delays, alphas, device

    def fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> Self:
        """Fit to some rows of ``X``.

        Parameters
        ----------
        X : matrix of shape (n_rows, n_inputs)
        Y : matrix of shape (n_chosen, n_targets)
        rows : the rows of ``X`` that ``Y`` belongs to
        folds : positions among those rows, to choose the alphas on
        """
        n_rows, width = len(rows.index), X.shape[1] * len(self.delays)
        wide = width > n_rows and width * n_rows > MAX_DELAYED_VALUES
        self._training = (X, rows) if wide else None
        self._ridge = solve_ridge(
            self._design(X, rows), Y, folds, self.alphas, precomputed=wide, device=self.device
        )
        self._n_validated = sum(len(validation) for _, validation in folds)
        return self

    def predict(self, X: Columns, rows: Rows) -> FloatArray:
        """Predict an array of shape (n_chosen, n_targets)."""
        return self._ridge.predict(self._design(X, rows))

    def learned(self) -> dict[str, FloatArray]:
        """Each target's alpha, or NaN where the target held nothing to fit; and the share of the
        z-scored targets' variance that was explained on the folds.
        """
        fitted = self._ridge.coordinates.any(axis=0)
        return {
            "alphas": np.where(fitted, self._ridge.alphas, np.nan),
            "validation_r2": np.array(-self._ridge.errors.mean() / self._n_validated),
        }

    def _design(self, X: Columns, rows: Rows) -> FloatArray:
        if self._training is None:
            return delay(X[:, :], rows, self.delays)
        return delayed_kernel(X, rows, *self._training, self.delays)


def delay(X: FloatArray, rows: Rows, delays: Sequence[int]) -> FloatArray:
    """Set delayed copies of some rows side by side, in shape (n_chosen, n_delays × n_inputs)."""
    padded = np.vstack([X, np.zeros_like(X[:1])])
    sources = np.column_stack([rows.earlier(delay) for delay in delays])
    return padded[sources].reshape(len(sources), -1)


def delayed_kernel(
    X: Columns, rows: Rows, other: Columns, other_rows: Rows, delays: Sequence[int]
) -> FloatArray:
    """``delay(X) @ delay(other).T`` in float32, without forming either.

    The product of delayed rows ``s`` and ``t`` sums ``X[s − d] · other[t − d]`` over ``d``,
    so one undelayed kernel serves every delay, and is summed over blocks of columns.
    """
    left, right = (np.array([r.earlier(delay) for delay in delays]) for r in (rows, other_rows))
    # Row -1 is always among those used, and comes first. It stands for the zeros outside a run.
    used_left, used_right = (np.union1d(sources, [-1]) for sources in (left, right))
    symmetric = X is other and rows is other_rows
    plain = np.zeros((len(used_left), len(used_right)))
    for block in column_blocks(X.shape[1], 2 * BLOCK_VALUES // max(X.shape[0], other.shape[0])):
        values = X[:, block]
        a = values[used_left]
        b = a if symmetric else (values if X is other else other[:, block])[used_right]
        plain += a @ b.T
    plain[0], plain[:, 0] = 0, 0
    kernel = np.zeros((left.shape[1], right.shape[1]), np.float32)
    for s, t in zip(
        np.searchsorted(used_left, left), np.searchsorted(used_right, right), strict=True
    ):
        kernel += plain[np.ix_(s, t)]
    return kernel
