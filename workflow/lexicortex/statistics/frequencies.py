"""A test side as a sum of cosines, whose weights are independent where its TRs are not.

The cosine transform is orthonormal, so it keeps every sum of products, and with them r and R².
It also all but decorrelates a stationary series, however slow. So what would be wrong to resample
by the TR, or by a block shorter than the noise's memory, can be resampled by the frequency.
"""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.cleaning import span

MOST_BY_MATRIX = 1500
"""Up to this many TRs, one matrix product is quicker than an FFT."""
BEYOND_DRIFT = 64


class Frequencies:
    """Transforms arrays of shape (n_trs, n_columns). Rows run from the constant to the fastest.

    Parameters
    ----------
    drift : the terms that were taken from these TRs as a whole, if any
        Taking out a line and a parabola ties the slowest remaining cosines to each other. Those
        are turned into the smoothest series that hold no drift, which are free again.
    """

    def __init__(self, n_trs: int, drift: FloatArray | None = None) -> None:
        self.n_trs, self._matrix, self._turn = n_trs, None, np.eye(0)
        if drift is not None:
            slow = span(self(drift)[1 : drift.shape[1] + BEYOND_DRIFT, 1:])
            free = np.linalg.svd(slow)[0][:, slow.shape[1] :]
            roughness = np.arange(1, len(slow) + 1)[:, None] ** 2
            smoothest_first = np.linalg.eigh(free.T @ (roughness * free))[1]
            self._turn = np.hstack([slow, free @ smoothest_first]).T
        if n_trs <= MOST_BY_MATRIX:
            self._matrix = self(np.eye(n_trs))

    def __call__(self, values: FloatArray) -> FloatArray:
        if self._matrix is not None:
            return self._matrix.astype(values.dtype, copy=False) @ values
        from scipy.fft import dct  # slow to import, and the paper's protocol does without

        weights, turned = dct(values, axis=0, norm="ortho"), slice(1, len(self._turn) + 1)
        weights[turned] = self._turn @ weights[turned]
        return weights


def sum_groups(terms: FloatArray, n_groups: int) -> FloatArray:
    """Deal the rows out to groups in turn, so that each gets slow and fast ones, and sum each."""
    rounds, left = divmod(len(terms), n_groups)
    sums = terms[: rounds * n_groups].reshape(rounds, n_groups, *terms.shape[1:]).sum(axis=0)
    sums[:left] += terms[rounds * n_groups :]
    return sums
