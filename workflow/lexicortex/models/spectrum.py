"""Ridge regression in the eigenbasis of its Gram matrix, where every alpha is a filter.

With ``X'X = V diag(λ) V'`` (primal) or ``XX' = V diag(λ) V'`` (dual), the prediction for new
rows is ``basis @ (z / (λ + α))``. In the primal, ``basis = X_new V`` and ``z = V'X'y``; in the
dual, ``basis = X_new X' V`` and ``z = V'y``.
"""

import numpy as np
from numpy.typing import DTypeLike

from lexicortex.arrays import FloatArray
from lexicortex.hardware.devices import NUMPY, Device

BAND_WIDTH = 512
"""Eigenvalues in a band: narrower bands need fewer filters, but multiply less efficiently."""


def decompose(gram: FloatArray, device: Device = NUMPY) -> tuple[FloatArray, FloatArray]:
    """Find the eigenvalues and eigenvectors of a Gram matrix, which may be overwritten.

    The null space is dropped. It adds nothing to a prediction but its rounding error over alpha.

    Returns
    -------
    eigenvalues : array of shape (rank,), ascending
    eigenvectors : array of shape (size, rank)
    """
    values, vectors = device.eigh(gram)
    rounding = max(len(values) * np.finfo(np.float64).eps, np.finfo(gram.dtype).eps)
    null = np.count_nonzero(values <= values[-1] * rounding)
    return values[null:].astype(np.float64), vectors[:, null:]


def fold_precision(eigenvalues: FloatArray, alphas: FloatArray, dtype: DTypeLike) -> DTypeLike:
    """The type in which to decompose the folds, given the eigenvalues of all rows.

    The final fit needs float64, since hidden states can have eigenvalues 10⁷ times the smallest
    alpha. The folds only choose among alphas. Large ones take half the time in float32, which does
    for that if it moves no eigenvalue by more than a twentieth of the smallest alpha.
    """
    is_large = len(eigenvalues) > BAND_WIDTH
    if is_large and 20 * np.finfo(np.float32).eps * eigenvalues[-1] < alphas.min():
        return dtype
    return np.float64


class Validation:
    """The validation error of every alpha on one fold, for the price of a few predictions.

    Within a band of the spectrum the filters ``1 / (λ + α)`` are nearly collinear, so each is a
    mix of a few basis filters. If ``P`` holds a target's predictions under those, and ``c`` is
    one alpha's mix, then ``|y − c'P|² − |y|² = c'(PP')c − 2c'(Py)``. Leaving out ``|y|²`` also
    keeps huge alphas apart, whose errors would otherwise round to the same number.

    Parameters
    ----------
    eigenvalues : array of shape (rank,)
    basis : array of shape (n_validation, rank)
    spread : array of shape (rank,)
        The size of each entry of ``z`` for a white-noise target.
    alphas : array of shape (n_alphas,)
    dtype : float32 or float64
    vectors : array of shape (size, rank)
        The fold's eigenvectors ``V``.
    device : where `excess_error` takes its arrays
    """

    def __init__(
        self,
        eigenvalues: FloatArray,
        basis: FloatArray,
        spread: FloatArray,
        alphas: FloatArray,
        dtype: DTypeLike,
        vectors: FloatArray,
        device: Device,
    ) -> None:
        self.device = device
        # Weigh each direction by what it adds to a prediction, and give each alpha unit length,
        # so that the tolerance is a relative error of the prediction at any alpha. It touches
        # only the choice between nearly tied alphas: the final fit is exact.
        tiny = np.finfo(np.float64).tiny
        gain = np.maximum(np.linalg.norm(basis, axis=0) * spread, tiny)
        filters = gain / (eigenvalues + alphas[:, None])
        lengths = np.maximum(np.linalg.norm(filters, axis=1, keepdims=True), tiny)
        tolerance = 1e-3 if dtype == np.float32 else 1e-9

        self.bands: list[tuple[slice, FloatArray]] = []
        mixes = []
        n_bands = max(len(eigenvalues) // BAND_WIDTH, 1)
        edges = np.linspace(0, len(eigenvalues), n_bands + 1).astype(int)
        for band in map(slice, edges[:-1], edges[1:], strict=True):
            mix, strength, kept = np.linalg.svd(filters[:, band] / lengths, full_matrices=False)
            if rank := np.count_nonzero(strength > tolerance):
                mixes.append(mix[:, :rank] * strength[:rank] * lengths)
                operator = kept[:rank, None, :] * (basis[:, band] / gain[band])
                if n_bands == 1:  # then V' folds into the operator at no cost
                    band, operator = slice(None), operator @ vectors.T
                self.bands.append((band, device.put(np.vstack([*operator], dtype=dtype))))
        self.vectors = None if n_bands == 1 else device.put(vectors.astype(dtype))

        mix = np.hstack([*mixes, np.empty((len(alphas), 0))])
        # The error is linear in the products of each prediction with the later ones and with y.
        self.n_filters = mix.shape[1]
        signed = np.hstack([mix, -np.ones((len(alphas), 1))])
        first, second = np.triu_indices(self.n_filters, m=self.n_filters + 1)
        self.weights = (signed[:, first] * signed[:, second] * np.where(first == second, 1, 2)).T

    def excess_error(self, training: FloatArray, targets: FloatArray) -> FloatArray:
        """Each alpha's squared error, less that of predicting zero.

        Parameters
        ----------
        training : array of shape (size, n_targets)
            The training rows' ``X'Y`` (primal) or ``Y`` (dual).
        targets : array of shape (n_validation, n_targets)

        Returns
        -------
        array of shape (n_targets, n_alphas)
        """
        z = training if self.vectors is None else self.vectors.T @ training
        n_rows, n_targets = targets.shape
        xp, shape = self.device.xp, ((self.n_filters + 1) * n_rows, n_targets)
        stack = xp.empty(shape, dtype=targets.dtype, device=targets.device)
        start = 0
        for band, operator in self.bands:
            xp.matmul(operator, z[band], out=stack[start : start + len(operator)])
            start += len(operator)
        stack[start:] = targets
        stack = stack.reshape(-1, n_rows, n_targets)
        products = [xp.einsum("krt,rt->kt", stack[i:], stack[i]) for i in range(self.n_filters)]
        return self.device.get(xp.vstack([*products, targets[:0]])).T @ self.weights
