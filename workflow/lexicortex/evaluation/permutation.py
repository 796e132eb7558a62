"""Each voxel's p-value from shuffling blocks of time, and the false discovery rate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexicortex.arrays import Columns, FloatArray, IntArray, column_blocks, unit_columns

VOXELS_PER_BLOCK = 512


class Side(NamedTuple):
    """One split's responses and predictions, and the number of blocks that they are cut into."""

    observed: Columns
    predicted: Columns
    n_blocks: int


def permutation_p(sides: Sequence[Side], n_permutations: int, widen: float = 1) -> FloatArray:
    """The one-sided p-value of each voxel's mean r over the splits, as (b + 1) / (n + 1).

    Shuffling changes no mean or variance, so r is the sum over blocks of each observed block's
    product with the predicted block that lands on it. Those products are taken once for every pair,
    and one matrix product then adds them up for all shuffles. TRs after the last whole block stay.

    Parameters
    ----------
    widen : a factor for the null's spread, where the splits are not independent
    """
    choices = np.hstack([_pairings(s.n_blocks, n_permutations, i) for i, s in enumerate(sides)])
    # The first row becomes the observed r less that of each shuffle, which keeps ties exact.
    centre = choices[1:].mean(axis=0) * (1 - widen)
    margins = (choices[0] - centre - widen * choices[1:]).astype(np.float32)
    p = np.empty(sides[0].observed.shape[1])
    for block in column_blocks(len(p), VOXELS_PER_BLOCK):
        products = np.vstack([_block_products(side, block) for side in sides])
        reached = np.count_nonzero(margins @ products <= 0, axis=0)
        p[block] = (1 + reached) / (1 + n_permutations)
    return p


def shuffles(n_blocks: int, n_permutations: int, split: int) -> IntArray:
    """The order of the blocks in each shuffle. It is the same for every voxel and feature set."""
    order = np.tile(np.arange(n_blocks), (n_permutations, 1))
    return np.random.default_rng(split).permuted(order, axis=1)


def false_discovery_q(p: FloatArray) -> FloatArray:
    """Benjamini and Hochberg's adjusted p-values. NaN is no test, and stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def _pairings(n_blocks: int, n_permutations: int, split: int) -> FloatArray:
    """A row for the true order and for each shuffle, with 1 for each pair of blocks that meet."""
    orders = np.vstack([np.arange(n_blocks), shuffles(n_blocks, n_permutations, split)])
    return np.eye(n_blocks, dtype=np.float32)[orders].reshape(len(orders), -1)


def _block_products(side: Side, voxels: slice) -> FloatArray:
    n_blocks, length = side.n_blocks, side.observed.shape[0] // side.n_blocks
    observed, predicted = (
        unit_columns(series[:, voxels])[: n_blocks * length].T.astype(np.float32, order="C")
        for series in (side.observed, side.predicted)
    )
    shape = (-1, n_blocks, length)
    products = observed.reshape(shape) @ predicted.reshape(shape).transpose(0, 2, 1)
    return products.reshape(len(products), -1).T
