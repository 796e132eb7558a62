"""Let targets borrow strength from each other, through the patterns that they have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from lexicortex.arrays import (
    BLOCK_VALUES,
    Columns,
    FloatArray,
    Fold,
    IntArray,
    column_blocks,
    contiguous_folds,
    unit_columns,
)
from lexicortex.models.spectrum import decompose

SECOND_ALPHAS = np.logspace(2, -3, 11)
"""As multiples of the largest eigenvalue of the second ridge's inputs."""
NESTED_FOLDS = 4
JUDGES = 2000
"""At most this many targets, evenly spaced, choose the second alpha."""


class SharedRidge:
    """Two ridges, each with one alpha for all targets.

    The first predicts the ``rank`` patterns over targets that hold most of what it can fit. The
    second learns from its out-of-fold predictions what they leave of each target. Ridge shrinks
    strong and weak patterns alike, and the second undoes that for the strong ones.

    Attributes
    ----------
    factors : two matrices, whose product is the weights
    validation_r : each second alpha's mean r on the folds
        All of the above is done again within each fold's training side, so that no row has a part
        in the patterns or the predictions that it judges.
    """

    def __init__(
        self, X: FloatArray, Y: Columns, folds: Sequence[Fold], alpha: float, rank: int
    ) -> None:
        own = Problem(X, Y, alpha, rank)
        first = own.first_ridge(np.arange(len(X)), folds)
        alphas = SECOND_ALPHAS * max(float(np.linalg.norm(first.unseen, 2)) ** 2, 1e-12)
        self.validation_r = np.mean([own.judge(fold, alphas) for fold in folds], axis=0)
        products = np.hstack([first.unseen.T @ Y[:, block] for block in own.blocks])
        self.factors = first.weights, first.corrected(products, alphas[self.validation_r.argmax()])

    def predict(self, X: FloatArray) -> FloatArray:
        return X @ self.factors[0] @ self.factors[1]


class FirstRidge(NamedTuple):
    """One that predicts the patterns of some rows.

    Attributes
    ----------
    patterns : array of shape (rank, n_targets)
    weights : array of shape (n_inputs, rank)
    unseen : the out-of-fold predictions of those rows, in the shape (n_rows, rank)
    """

    patterns: FloatArray
    weights: FloatArray
    unseen: FloatArray

    def corrected(self, products: FloatArray, alpha: float) -> FloatArray:
        """The second ridge's weights, which are drawn towards the patterns and not towards zero."""
        gram = self.unseen.T @ self.unseen
        change = np.linalg.solve(gram + alpha * np.eye(len(gram)), products - gram @ self.patterns)
        return self.patterns + change.astype(self.patterns.dtype)


@dataclass(frozen=True)
class Problem:
    """Both sides of a `SharedRidge`, its first alpha and its rank."""

    X: FloatArray
    Y: Columns
    alpha: float
    rank: int

    @property
    def blocks(self) -> list[slice]:
        return column_blocks(self.Y.shape[1], BLOCK_VALUES // len(self.X))

    @cached_property
    def judges(self) -> tuple[int, FloatArray]:
        """How far apart the targets that judge are, and their values."""
        step = -(-self.Y.shape[1] // JUDGES)
        parts = [self.Y[:, own][:, -own.start % step :: step].copy() for own in self.blocks]
        return step, np.hstack(parts)

    def first_ridge(self, rows: IntArray, folds: Sequence[Fold]) -> FirstRidge:
        """``folds`` count within the rows."""
        from sklearn.linear_model import Ridge  # slow to import, and most fits do without

        X, patterns = self.X[rows], self._patterns(rows)
        scores = reduce(np.add, (self.Y[:, own][rows] @ patterns[:, own].T for own in self.blocks))
        ridge, unseen = Ridge(self.alpha, fit_intercept=False), np.zeros_like(scores)
        for train, validation in folds:
            predicted = ridge.fit(X[train], scores[train]).predict(X[validation])
            unseen[validation] = predicted.reshape(len(validation), -1)
        return FirstRidge(patterns, np.atleast_2d(ridge.fit(X, scores).coef_).T, unseen)

    def judge(self, fold: Fold, alphas: FloatArray) -> FloatArray:
        """Each alpha's mean r. Squared error would overlook the weak targets, which gain most."""
        (train, validation), (step, Y) = fold, self.judges
        first = self.first_ridge(train, contiguous_folds(len(train), NESTED_FOLDS))
        first = first._replace(patterns=first.patterns[:, ::step])
        products, scores = first.unseen.T @ Y[train], self.X[validation] @ first.weights
        each = (unit_columns(scores @ first.corrected(products, alpha)) for alpha in alphas)
        observed = unit_columns(Y[validation])
        return np.array([np.vdot(observed, predicted) for predicted in each]) / Y.shape[1]

    def _patterns(self, rows: IntArray) -> FloatArray:
        """The leading right singular vectors of what ridge fits to some rows."""
        from sklearn.utils.extmath import randomized_svd

        if self.Y.shape[1] <= self.rank:
            return np.eye(self.Y.shape[1], dtype=self.X.dtype)
        is_tall = len(X := self.X[rows]) > X.shape[1]
        strengths, vectors = decompose((X.T @ X if is_tall else X @ X.T).astype(np.float64))
        left = X @ (vectors / np.sqrt(strengths)) if is_tall else vectors
        smoother = (left * strengths / (strengths + self.alpha)).T.astype(X.dtype)
        fitted = np.hstack([smoother @ self.Y[:, own][rows] for own in self.blocks])
        return randomized_svd(fitted, self.rank, random_state=0)[2]
