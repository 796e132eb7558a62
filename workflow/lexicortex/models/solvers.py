"""The primal and dual forms of cross-validated ridge, each set up once for any target."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from lexicortex.arrays import FloatArray, Fold, IntArray
from lexicortex.hardware.devices import Device
from lexicortex.models.spectrum import Validation, decompose, fold_precision


class Dual:
    """Ridge from the kernel ``XX'``, for more features than samples."""

    def __init__(
        self,
        kernel: FloatArray,
        folds: Sequence[Fold],
        alphas: FloatArray,
        dtype: DTypeLike,
        device: Device,
    ) -> None:
        self.eigenvalues, vectors = decompose(kernel.astype(np.float64), device)
        self.vectors: FloatArray = vectors.astype(dtype)
        del vectors  # at 10,000 samples, each float64 matrix is 800 MB
        self.trained = [device.put(train) for train, _ in folds]
        self.validations: list[Validation] = []
        precision = fold_precision(self.eigenvalues, alphas, dtype)
        for train, validation in folds:
            values, vectors = decompose(kernel[np.ix_(train, train)].astype(precision), device)
            basis = kernel[np.ix_(validation, train)].astype(precision) @ vectors
            spread = np.ones_like(values)
            self.validations.append(
                Validation(values, basis, spread, alphas, dtype, vectors, device)
            )
            del vectors, basis

    def project(self, Y: FloatArray) -> Iterator[FloatArray]:
        """Yield ``Y`` for each fold's training rows, then for all rows."""
        for train in self.trained:
            yield Y[train]
        yield Y


class Primal:
    """Ridge from ``X'X``, for more samples than features.

    A fold's ``X'X`` and ``X'Y`` are those of all rows, less those of the rows that it leaves out.
    """

    def __init__(
        self,
        X: FloatArray,
        folds: Sequence[Fold],
        alphas: FloatArray,
        dtype: DTypeLike,
        device: Device,
    ) -> None:
        precise = X.astype(np.float64, copy=False)
        gram = precise.T @ precise
        self.eigenvalues, vectors = decompose(gram.copy(), device)
        self.vectors: FloatArray = vectors.astype(dtype)
        self.validations: list[Validation] = []
        self.left_out: list[tuple[IntArray, FloatArray]] = []
        # 1 for a row left out, 0 for a row used once, negative for one that a bootstrap repeats.
        absence = np.array([1 - np.bincount(train, minlength=len(X)) for train, _ in folds])
        rough = X.astype(fold_precision(self.eigenvalues, alphas, dtype), copy=False)
        del precise
        for weights, (_, validation) in zip(absence, folds, strict=True):
            rows = np.flatnonzero(weights)
            weighted = rough[rows] * weights[rows, None].astype(rough.dtype)
            values, vectors = decompose(
                (gram - weighted.T @ rough[rows]).astype(rough.dtype, copy=False), device
            )
            basis = rough[validation] @ vectors
            self.left_out.append((device.put(rows), device.put(weighted.astype(dtype))))
            spread = np.sqrt(values)
            self.validations.append(
                Validation(values, basis, spread, alphas, dtype, vectors, device)
            )
        # When each row is left out once, as in k-fold, the parts add up to X'Y for free.
        is_partition = (absence.sum(axis=0) == 1).all()
        self.X = None if is_partition else device.put(X.astype(dtype, copy=False))

    def project(self, Y: FloatArray) -> Iterator[FloatArray]:
        """Yield ``X'Y`` for each fold's training rows, then for all rows."""
        parts = [weighted.T @ Y[rows] for rows, weighted in self.left_out]
        total = sum(parts[1:], parts[0]) if self.X is None else self.X.T @ Y
        for part in parts:
            yield total - part
        yield total
