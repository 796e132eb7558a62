"""Delayed copies of a mapping's inputs, which stay within each run."""

from collections.abc import Sequence

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, Rows, column_blocks


def delay(X: FloatArray, rows: Rows, delays: Sequence[int]) -> FloatArray:
    """Set delayed copies of some rows side by side, in shape (n_chosen, n_delays × n_inputs)."""
    padded = np.vstack([X, np.zeros_like(X[:1])])
    sources = np.column_stack([rows.earlier(delay) for delay in delays])
    return padded[sources].reshape(len(sources), -1)


def delayed_product(X: Columns, rows: Rows, delays: Sequence[int], M: FloatArray) -> FloatArray:
    """``delay(X).T @ M``, a block of columns at a time."""
    product = np.empty((len(delays), X.shape[1], M.shape[1]), np.float32)
    for block in column_blocks(X.shape[1], BLOCK_VALUES // X.shape[0]):
        product[:, block] = (delay(X[:, block], rows, delays).T @ M).reshape(
            len(delays), -1, M.shape[1]
        )
    return product.reshape(-1, M.shape[1])


def delayed_kernel(
    X: Columns, rows: Rows, other: Columns, other_rows: Rows, delays: Sequence[int]
) -> FloatArray:
    """``delay(X) @ delay(other).T`` in float32, without forming either.

    The product of delayed rows ``s`` and ``t`` sums ``X[s − d] · other[t − d]`` over ``d``,
    so one undelayed kernel serves every delay, and is summed over blocks of columns.
    """
    left, right = (np.array([r.earlier(delay) for delay in delays]) for r in (rows, other_rows))
    # Row -1 is always among those used, and comes first. It stands for the zeros outside a run.
    used_left, used_right = (np.union1d(sources, [-1]) for sources in (left, right))
    symmetric = X is other and rows is other_rows
    plain = np.zeros((len(used_left), len(used_right)))
    for block in column_blocks(X.shape[1], 2 * BLOCK_VALUES // max(X.shape[0], other.shape[0])):
        values = X[:, block]
        a = values[used_left]
        b = a if symmetric else (values if X is other else other[:, block])[used_right]
        plain += a @ b.T
    plain[0], plain[:, 0] = 0, 0
    kernel = np.zeros((left.shape[1], right.shape[1]), np.float32)
    for s, t in zip(
        np.searchsorted(used_left, left), np.searchsorted(used_right, right), strict=True
    ):
        kernel += plain[np.ix_(s, t)]
    return kernel
