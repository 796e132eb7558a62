"""Other draws of the error of r, which are alike in listeners whatever their onsets.

For ``y`` and ``p`` of length 1, each frequency adds ``u = Re(Y P*) − r (|Y|² + |P|²) / 2`` to the
error of r, independently of the others. Weighted by ``√2 cos(2πfτ)``, those terms have a sum of the
same variance that is uncorrelated with theirs. That sum needs only the correlations at the lag τ,
so it does not depend on where a run starts. We call it an echo. A chance match between features
and story gives all listeners the same echoes, as it gives them the same error.
"""

from collections.abc import Sequence

import numpy as np

from lexicortex.arrays import FloatArray

LAG_SECONDS = 24 + 6 * np.arange(48)
"""From beyond the memory of a response."""
LEAST_OVERLAP = 1 / 3


def echoes(y: FloatArray, p: FloatArray, tr: float) -> FloatArray:
    """For columns that are centred and of length 1, at the lags that they are long enough for.

    Returns
    -------
    array of shape (n_lags, n_columns)
    """
    from scipy.fft import next_fast_len, rfft  # slow to import

    lags = np.maximum(np.round(LAG_SECONDS / tr).astype(int), 1)
    overlap = 1 - (lags := lags[lags <= (1 - LEAST_OVERLAP) * len(y)]) / len(y)
    size = 2 * next_fast_len((len(y) + int(lags.max(initial=0))) // 2 + 1, real=True)
    weights = np.cos(2 * np.pi * lags[:, None] * np.arange(size // 2 + 1) / size)
    weights[:, 1:-1] *= 2
    weights *= np.sqrt(2 / overlap[:, None]) / size
    a, b, r = rfft(y, size, axis=0), rfft(p, size, axis=0), np.einsum("ij,ij->j", y, p)
    power = a.real**2 + a.imag**2 + b.real**2 + b.imag**2
    return weights.astype(np.float32) @ (a.real * b.real + a.imag * b.imag - r / 2 * power)


def of_blocks(each: Sequence[FloatArray]) -> FloatArray:
    """Those of a mean over one story's test blocks, which take turns in giving them.

    No lag may reach from one block into another, since that one trained its prediction.
    """
    n_lags = min(*map(len, each), len(LAG_SECONDS) // len(each))
    stacked = np.stack([own[:n_lags] for own in each], axis=1) / len(each) ** 0.5
    return stacked.reshape(n_lags * len(each), stacked.shape[2])


def of_mean(each: Sequence[FloatArray], weights: Sequence[float]) -> FloatArray:
    """Those of a weighted mean over stories. Long stories stand in where short ones have none."""
    lengths, shares = (
        np.array([len(own) for own in each]),
        np.square(weights) / np.square(weights).sum(),
    )
    # A shorter story has a larger error.
    shares = (own := shares / np.maximum(lengths, 1)) / own.sum()
    covered = (np.arange(lengths.max())[:, None] < lengths) @ shares
    total = np.zeros((len(covered), each[0].shape[1]), np.float32)
    for own, weight in zip(each, weights, strict=True):
        total[: len(own)] += weight * own
    return (total / np.sqrt(covered)[:, None])[covered > 0.5]
