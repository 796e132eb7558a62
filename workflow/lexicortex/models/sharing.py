"""Let targets borrow strength from each other, through the patterns that they have in common."""

from collections.abc import Sequence

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, Fold, column_blocks, unit_columns
from lexicortex.models.ridge import Solution

SECOND_ALPHAS = np.logspace(2, -3, 11)
"""As multiples of the largest eigenvalue of the second ridge's inputs."""
NESTED_FOLDS = 4
JUDGES = 2000
"""At most this many targets, evenly spaced, choose the second alpha."""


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
        from sklearn.model_selection import cross_val_predict
        from sklearn.utils.extmath import randomized_svd

        patterns = np.eye(min(Y.shape[1], rank), dtype=X.dtype)
        if Y.shape[1] > rank:
            *_, patterns = randomized_svd(first.fitted_coordinates(), rank, random_state=0)
        blocks = column_blocks(Y.shape[1], BLOCK_VALUES // len(X))
        step, parts, judges = -(-Y.shape[1] // JUDGES), [], []
        for block in blocks:
            parts.append((targets := Y[:, block]) @ patterns[:, block].T)
            judges.append(targets[:, -block.start % step :: step].copy())
        scores = np.sum(parts, axis=0)

        ridge, unseen = Ridge(first.common_alpha, fit_intercept=False), np.zeros_like(scores)
        for train, validation in folds:
            predicted = ridge.fit(X[train], scores[train]).predict(X[validation])
            unseen[validation] = predicted.reshape(len(validation), -1)
        weights = np.atleast_2d(ridge.fit(X, scores).coef_).T

        # A fold's own rows have shaped the other rows' predictions, which would bias the choice of
        # the second alpha to nothing. So each fold's training side is predicted again without them.
        nested = [
            cross_val_predict(ridge, X[train], scores[train], cv=NESTED_FOLDS).reshape(
                len(train), -1
            )
            for train, _ in folds
        ]
        alpha = _second_alpha(unseen, nested, np.hstack(judges), patterns[:, ::step], folds)
        products = np.hstack([unseen.T @ Y[:, block] for block in blocks])
        self.factors = weights, _corrected(patterns, unseen.T @ unseen, products, alpha)

    def predict(self, X: FloatArray) -> FloatArray:
        return X @ self.factors[0] @ self.factors[1]


def _second_alpha(
    unseen: FloatArray,
    nested: Sequence[FloatArray],
    Y: FloatArray,
    patterns: FloatArray,
    folds: Sequence[Fold],
) -> float:
    """Choose by mean r. Squared error would overlook the weak targets, which gain the most."""
    alphas = SECOND_ALPHAS * max(float(np.linalg.norm(unseen, 2)) ** 2, 1e-12)
    r = np.zeros(len(alphas))
    for inputs, (train, validation) in zip(nested, folds, strict=True):
        gram, products = inputs.T @ inputs, inputs.T @ Y[train]
        observed = unit_columns(Y[validation])
        for place, alpha in enumerate(alphas):
            predicted = unseen[validation] @ _corrected(patterns, gram, products, alpha)
            r[place] += np.vdot(observed, unit_columns(predicted))
    return float(alphas[r.argmax()])


def _corrected(
    patterns: FloatArray, gram: FloatArray, products: FloatArray, alpha: float
) -> FloatArray:
    """Ridge weights that are drawn towards ``patterns``, and not towards zero."""
    change = np.linalg.solve(gram + alpha * np.eye(len(gram)), products - gram @ patterns)
    return patterns + change.astype(patterns.dtype)
