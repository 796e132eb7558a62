"""Ridge regression with one cross-validated alpha for each target."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from lexicortex.arrays import FloatArray, column_blocks
from lexicortex.models.solvers import Dual, Primal

DEFAULT_ALPHAS = tuple(np.logspace(1, 7, 13).tolist())
TARGETS_PER_BLOCK = 768
MAX_WORKERS = 8


class RidgeCV(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Ridge regression that picks each target's alpha by cross-validated squared error.

    There is no intercept, as in himalaya by default: centre ``X`` and ``Y`` first. Targets are
    solved in blocks, so ``Y`` may be an HDF5 dataset larger than memory. The result is float32
    when ``X`` is, and float64 otherwise.

    Parameters
    ----------
    alphas : array of shape (n_alphas,)
        Positive penalties to try. Of two that score alike, the larger wins.
    cv : int, scikit-learn splitter, or list of (train, validation) rows
        An int gives that many contiguous folds.
    kernel : "linear" or "precomputed"
        With "precomputed", ``fit`` takes ``XX'`` and ``predict`` takes ``X_new X'``.

    Attributes
    ----------
    best_alphas_ : array of shape (n_targets,)
    coef_ : array of shape (n_features, n_targets)
        The weights, computed when asked for. With a precomputed kernel they are the dual weights.
    eigen_coef_ : array of shape (rank, n_targets)
        The weights as they are kept, in the eigenbasis of ``X'X`` or ``XX'``.
    """

    def __init__(
        self,
        alphas: ArrayLike = DEFAULT_ALPHAS,
        cv: Any = 5,
        kernel: Literal["linear", "precomputed"] = "linear",
    ) -> None:
        self.alphas = alphas
        self.cv = cv
        self.kernel = kernel

    def fit(self, X: ArrayLike, y: Any, groups: ArrayLike | None = None) -> Self:
        """Choose the alphas, then fit on all rows.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
        y : array of shape (n_samples, n_targets) or (n_samples,)
            Or anything with a ``shape`` that slices as ``y[:, start:stop]``.
        groups : array of shape (n_samples,), for splitters that need them
        """
        inputs = validate_data(self, X, dtype=[np.float64, np.float32])
        if y is None:
            raise ValueError("RidgeCV requires y to be passed, but the target y is None.")
        if hasattr(y, "iloc") or len(getattr(y, "shape", ())) != 2:
            y = np.asarray(y)
        self._single_target = len(y.shape) == 1
        targets = y[:, None] if self._single_target else y
        if len(targets.shape) != 2 or targets.shape[0] != len(inputs):
            raise ValueError(f"X has {len(inputs)} rows, but y has the shape {y.shape}.")
        alphas = np.unique(np.asarray(self.alphas, dtype=np.float64))[::-1]
        if not (alphas.size and np.isfinite(alphas).all() and alphas[-1] > 0):
            raise ValueError(f"alphas must be positive and finite, but are {self.alphas!r}.")

        blas = ThreadpoolController().select(user_api="blas")
        threads = min((library["num_threads"] for library in blas.info()), default=1)
        # NumPy and SciPy each bring a thread pool, and on small matrices they fight for the cores.
        with blas.limit(limits=threads if min(inputs.shape) > 1000 else 1):
            solver = self._set_up(inputs, alphas, groups)
        self.best_alphas_ = np.empty(targets.shape[1])
        self.eigen_coef_ = np.empty((len(solver.eigenvalues), targets.shape[1]), inputs.dtype)
        filters = (1 / (solver.eigenvalues[:, None] + alphas)).astype(inputs.dtype)

        def solve(block: slice) -> None:
            Y = np.ascontiguousarray(targets[:, block], dtype=inputs.dtype)
            if not np.isfinite(Y).all():
                column = block.start + np.isfinite(Y).all(axis=0).argmin()
                raise ValueError(f"Column {column} of y contains NaN or infinity. Leave it out.")
            projections = solver.project(Y)
            error = np.zeros((Y.shape[1], len(alphas)))
            for validation, (_, rows) in zip(solver.validations, solver.folds, strict=True):
                error += validation.excess_error(next(projections), Y[rows])
            best = error.argmin(axis=1)
            self.best_alphas_[block] = alphas[best]
            z = solver.vectors.T @ next(projections)
            np.multiply(z, filters.take(best, axis=1), out=self.eigen_coef_[:, block])

        # One block for each BLAS thread, so that the steps between products run in parallel too.
        blocks = column_blocks(targets.shape[1], TARGETS_PER_BLOCK)
        workers = max(min(threads, len(blocks), MAX_WORKERS), 1)
        with blas.limit(limits=threads // workers), ThreadPoolExecutor(workers) as pool:
            list(pool.map(solve, blocks))
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict each target under its own alpha.

        Returns
        -------
        array of shape (n_samples, n_targets) or (n_samples,)
        """
        check_is_fitted(self)
        inputs = validate_data(self, X, dtype=np.float64, reset=False)
        if self._training_inputs is not None:
            inputs = inputs @ self._training_inputs.T
        predictions = (inputs @ self._vectors).astype(self.eigen_coef_.dtype) @ self.eigen_coef_
        return predictions[:, 0] if self._single_target else predictions

    @property
    def coef_(self) -> FloatArray:
        basis = self._vectors
        if self._training_inputs is not None:
            basis = self._training_inputs.T @ basis
        weights = basis.astype(self.eigen_coef_.dtype) @ self.eigen_coef_
        return weights[:, 0] if self._single_target else weights

    def _set_up(self, X: FloatArray, alphas: FloatArray, groups: ArrayLike | None) -> Primal | Dual:
        """Decompose the inputs in whichever form is smaller."""
        rows = np.arange(len(X))
        splits = check_cv(self.cv).split(X, groups=groups)
        folds = [(rows[train], rows[validation]) for train, validation in splits]
        if not folds or not all(len(side) for fold in folds for side in fold):
            raise ValueError("cv must give folds with both training and validation rows.")

        solver: Primal | Dual
        self._training_inputs: FloatArray | None = None
        if self.kernel == "precomputed":
            if X.shape[0] != X.shape[1]:
                raise ValueError(f"A precomputed kernel is square, but X has the shape {X.shape}.")
            solver = Dual(X, folds, alphas, X.dtype)
        elif self.kernel != "linear":
            raise ValueError(f"kernel is {self.kernel!r}; expected 'linear' or 'precomputed'.")
        elif X.shape[1] < min(len(train) for train, _ in folds):
            solver = Primal(X, folds, alphas, X.dtype)
        else:
            self._training_inputs = X.astype(np.float64)
            solver = Dual(self._training_inputs @ self._training_inputs.T, folds, alphas, X.dtype)
        self._vectors = solver.vectors
        return solver

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
