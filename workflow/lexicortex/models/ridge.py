"""Ridge regression with one cross-validated alpha for each target."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lexicortex.arrays import (
    MAX_RANK,
    BoolArray,
    Columns,
    FloatArray,
    Fold,
    column_blocks,
    refuse_nan,
)
from lexicortex.hardware.devices import NUMPY, Device
from lexicortex.models.solvers import Dual, Primal

DEFAULT_ALPHAS = tuple(10 ** (power / 2) for power in range(2, 15))
TARGETS_PER_BLOCK = 768
MAX_WORKERS = 8


@dataclass(frozen=True)
class Solution:
    """Ridge weights, kept in the eigenbasis of ``X'X`` or ``XX'``.

    Attributes
    ----------
    alphas : array of shape (n_targets,)
    coordinates : array of shape (rank, n_targets)
    vectors : array of shape (n_features, rank) or (n_samples, rank)
    samples : the training inputs, if the eigenvectors are those of their kernel
    eigenvalues : array of shape (rank,)
    errors : array of shape (n_targets,)
        The squared error on the folds, less that of predicting zero.
    common_alpha, common_error : the best alpha for all targets at once, and their mean error
    """

    alphas: FloatArray
    coordinates: FloatArray
    vectors: FloatArray
    samples: FloatArray | None
    eigenvalues: FloatArray
    errors: FloatArray
    common_alpha: float
    common_error: float

    def of_targets(self, chosen: BoolArray) -> Self:
        if chosen.all():
            return self
        alphas, errors = self.alphas[chosen], self.errors[chosen]
        return replace(self, alphas=alphas, errors=errors, coordinates=self.coordinates[:, chosen])

    def predict(self, X: FloatArray) -> FloatArray:
        """Predict an array of shape (n_rows, n_targets)."""
        return self.basis(X) @ self.coordinates

    def basis(self, X: FloatArray) -> FloatArray:
        """What the coordinates multiply. It is the same for any targets."""
        X = X.astype(np.float64, copy=False)
        X = X if self.samples is None else X @ self.samples.T
        return (X @ self.vectors).astype(self.coordinates.dtype)

    def weights(self) -> FloatArray:
        """An array of shape (n_features, n_targets)."""
        return self.directions() @ self.coordinates

    def directions(self) -> FloatArray:
        """The weights of each coordinate, in the shape (n_features, rank)."""
        basis = self.vectors if self.samples is None else self.samples.T @ self.vectors
        return basis.astype(self.coordinates.dtype)


@dataclass(frozen=True)
class Decomposition:
    """All of a cross-validated fit that does not depend on its targets."""

    solver: Primal | Dual
    samples: FloatArray | None
    grid: FloatArray
    folds: Sequence[Fold]
    n_rows: int
    dtype: np.dtype[Any]
    device: Device


def decompose_inputs(
    X: FloatArray,
    folds: Sequence[Fold],
    alphas: ArrayLike,
    *,
    precomputed: bool,
    device: Device = NUMPY,
) -> Decomposition:
    """``X`` has the shape (n_samples, n_features), or is the kernel ``XX'`` if ``precomputed``."""
    grid = np.unique(np.asarray(alphas, dtype=np.float64))[::-1]
    if not (grid.size and np.isfinite(grid).all() and grid[-1] > 0):
        raise ValueError(f"alphas must be positive and finite, but are {alphas!r}.")
    if not folds or not all(len(side) for fold in folds for side in fold):
        raise ValueError("cv must give folds with both training and validation rows.")

    if min(X.shape) > MAX_RANK:
        raise ValueError(
            f"X has the shape {X.shape}, and ridge takes at most {MAX_RANK:,} on its shorter side. "
            "Use fewer features or delays."
        )

    blas, threads = _blas()
    # NumPy and SciPy each bring a thread pool, and on small matrices they fight for the cores.
    with blas.limit(limits=threads if min(X.shape) > 1000 else 1):
        solver, samples = _set_up(X, folds, grid, precomputed, device)
    return Decomposition(solver, samples, grid, folds, len(X), X.dtype, device)


def solve_ridge(
    X: FloatArray,
    Y: Columns,
    folds: Sequence[Fold],
    alphas: ArrayLike,
    *,
    precomputed: bool,
    device: Device = NUMPY,
) -> Solution:
    """`decompose_inputs`, and then `solve_targets`."""
    _check_targets(Y, len(X))
    return solve_targets(
        decompose_inputs(X, folds, alphas, precomputed=precomputed, device=device), Y
    )


def solve_targets(inputs: Decomposition, Y: Columns) -> Solution:
    """Choose each target's alpha by squared error over the folds, then fit on all rows."""
    _check_targets(Y, inputs.n_rows)
    solver, samples, grid, folds, device = (
        inputs.solver,
        inputs.samples,
        inputs.grid,
        inputs.folds,
        inputs.device,
    )
    blas, threads = _blas()
    errors = np.zeros((Y.shape[1], len(grid)))
    coordinates = np.empty((len(solver.eigenvalues), Y.shape[1]), inputs.dtype)
    filters = (1 / (solver.eigenvalues[:, None] + grid)).astype(inputs.dtype)
    vectors, validated = device.put(solver.vectors), [device.put(rows) for _, rows in folds]

    def solve(block: slice) -> None:
        targets = np.ascontiguousarray(Y[:, block], dtype=inputs.dtype)
        refuse_nan(targets, block)
        projections = solver.project(targets := device.put(targets))
        for validation, rows in zip(solver.validations, validated, strict=True):
            errors[block] += validation.excess_error(next(projections), targets[rows])
        best = errors[block].argmin(axis=1)
        z = device.get(vectors.T @ next(projections))
        np.multiply(z, filters.take(best, axis=1), out=coordinates[:, block])

    # One block for each BLAS thread, so that the steps between products run in parallel too.
    blocks = column_blocks(Y.shape[1], TARGETS_PER_BLOCK)
    workers = max(min(threads, len(blocks), MAX_WORKERS), 1)
    with blas.limit(limits=threads // workers), ThreadPoolExecutor(workers) as pool:
        list((pool.map if workers > 1 else map)(solve, blocks))
    common = errors.mean(axis=0)
    return Solution(
        grid[errors.argmin(axis=1)],
        coordinates,
        solver.vectors,
        samples,
        solver.eigenvalues,
        errors.min(axis=1),
        grid[common.argmin()],
        common.min(),
    )


def _check_targets(Y: Columns, n_rows: int) -> None:
    if len(Y.shape) != 2 or Y.shape[0] != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has the shape {Y.shape}.")


@cache
def _pools() -> Any:
    # Slow to import. SciPy's thread pool must exist before it can be limited.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _blas() -> tuple[Any, int]:
    """The thread pools, and the threads that they have now."""
    return _pools(), min((library["num_threads"] for library in _pools().info()), default=1)


def _set_up(
    X: FloatArray, folds: Sequence[Fold], alphas: FloatArray, precomputed: bool, device: Device
) -> tuple[Primal | Dual, FloatArray | None]:
    """Decompose the inputs in whichever form is smaller."""
    if precomputed:
        if X.shape[0] != X.shape[1]:
            raise ValueError(f"A precomputed kernel is square, but X has the shape {X.shape}.")
        return Dual(X, folds, alphas, X.dtype, device), None
    if X.shape[1] < min(len(train) for train, _ in folds):
        return Primal(X, folds, alphas, X.dtype, device), None
    samples = X.astype(np.float64)
    return Dual(samples @ samples.T, folds, alphas, X.dtype, device), samples
