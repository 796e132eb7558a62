"""Let targets borrow strength from each other, through the patterns that they have in common."""

from collections.abc import Sequence

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, Fold, column_blocks
from lexicortex.models.ridge import Solution, solve_ridge

SECOND_ALPHAS = np.logspace(-3, 3, 13)
"""As multiples of the largest eigenvalue of the second ridge's inputs."""


class SharedRidge:
    """Two ridges, each with one alpha for all targets.

    The first predicts the ``rank`` patterns over targets that hold most of what ``first`` fitted.
    The second learns from its out-of-fold predictions what they leave of each target. Ridge shrinks
    strong and weak patterns alike, and the second undoes that for the strong ones.
    """

    def __init__(
        self, X: FloatArray, Y: Columns, folds: Sequence[Fold], first: Solution, rank: int
    ) -> None:
        from sklearn.linear_model import Ridge  # slow to import, and most fits do without
        from sklearn.utils.extmath import randomized_svd

        patterns = np.eye(min(Y.shape[1], rank), dtype=X.dtype)
        if Y.shape[1] > rank:
            *_, patterns = randomized_svd(first.fitted_coordinates(), rank, random_state=0)
        blocks = column_blocks(Y.shape[1], BLOCK_VALUES // len(X))
        scores = np.sum([Y[:, block] @ patterns[:, block].T for block in blocks], axis=0)

        ridge, unseen = Ridge(first.common_alpha, fit_intercept=False), np.zeros_like(scores)
        for train, validation in folds:
            predicted = ridge.fit(X[train], scores[train]).predict(X[validation])
            unseen[validation] = predicted.reshape(len(validation), -1)
        self._weights = np.atleast_2d(ridge.fit(X, scores).coef_).T

        residuals = _Residuals(Y, unseen, patterns)
        alphas = SECOND_ALPHAS * max(float(np.linalg.norm(unseen, 2)) ** 2, 1e-12)
        alpha = solve_ridge(unseen, residuals, folds, alphas, precomputed=False).common_alpha
        second = solve_ridge(unseen, residuals, folds[:1], [alpha], precomputed=False)
        self._to_targets = patterns + second.weights()

    def predict(self, X: FloatArray) -> FloatArray:
        return X @ self._weights @ self._to_targets


class _Residuals:
    """``Y − scores @ patterns``, a block of columns at a time."""

    def __init__(self, Y: Columns, scores: FloatArray, patterns: FloatArray) -> None:
        self.shape, self._parts = Y.shape, (Y, scores, patterns)

    def __getitem__(self, key: tuple[slice, slice], /) -> FloatArray:
        Y, scores, patterns = self._parts
        return Y[key] - scores[key[0]] @ patterns[:, key[1]]
