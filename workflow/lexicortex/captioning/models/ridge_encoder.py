"""Ridge regression as the encoder, and what it would predict for images that it had not seen."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.models.ridge import solve_ridge
from lexicortex.models.spectrum import decompose

ALPHAS = np.logspace(-3, 3, 13)
"""As multiples of a response's mean squared length."""
TUNING_SHARE = 0.25


def fit_ridge(
    responses: FloatArray, codes: FloatArray, rng: np.random.Generator
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Predict each principal component of the codes under its own alpha.

    A quarter of the images choose the alphas, and then all are fitted. Left out of that fit, image
    ``i`` would get ``(ŷ − h y) / (1 − h)``, where ``h = Σ u² λ / (λ + α)`` over the eigenvalues
    ``λ`` of the kernel and the image's entries ``u`` in its eigenvectors.

    Returns
    -------
    weights : array of shape (n_dimensions, n_voxels)
    bias : array of shape (n_dimensions,)
    left_out : array of shape (n_images, n_dimensions)
    """
    centre, mean = responses.mean(axis=0), codes.mean(axis=0)
    X, Y = responses - centre, codes - mean
    _, axes = decompose(Y.T.astype(np.float64) @ Y)
    Y = Y @ (axes := axes.astype(np.float32))
    tuning, rest = np.split(rng.permutation(len(X)), [round(TUNING_SHARE * len(X))])
    alphas = ALPHAS * np.einsum("ij,ij->i", X, X).mean()
    weights: FloatArray
    if X.shape[1] >= len(rest):
        solution = solve_ridge(X @ X.T, Y, [(rest, tuning)], alphas, precomputed=True)
        weights, u = X.T @ solution.weights(), solution.vectors
    else:
        solution = solve_ridge(X, Y, [(rest, tuning)], alphas, precomputed=False)
        weights, u = solution.weights(), X @ solution.vectors / np.sqrt(solution.eigenvalues)
    shrinkage = solution.eigenvalues[:, None] / (solution.eigenvalues[:, None] + solution.alphas)
    leverage = np.square(u, dtype=np.float32) @ shrinkage.astype(np.float32)
    left_out = (X @ weights - leverage * Y) / (1 - leverage)
    weights = axes @ weights.T
    return weights, mean - weights @ centre, left_out @ axes.T + mean
