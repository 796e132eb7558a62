"""Each voxel's p-value from flipping the signs of frequencies, and the false discovery rate."""

from collections.abc import Sequence

import numpy as np

from lexicortex.arrays import FloatArray, IntArray, column_blocks
from lexicortex.statistics.frequencies import Frequencies, sum_groups

VOXELS_PER_BLOCK, FLIPS_PER_BLOCK = 512, 2048
MAX_TERMS = 384
"""A longer test side flips several frequencies as one."""


def r_terms(y: FloatArray, p: FloatArray, frequencies: Frequencies) -> FloatArray:
    """Each frequency's part in each voxel's r, from columns that are centred and of length 1."""
    return frequencies(y) * frequencies(p)


def permutation_p(
    splits: Sequence[FloatArray], n_permutations: int, dependence: float = 1
) -> FloatArray:
    """The one-sided p-value of each voxel's mean r over the splits, as (b + 1) / (n + 1).

    Flipping the sign of a cosine in the prediction keeps its autocorrelation, and its length. Since
    r is a sum with a term for each cosine, a flip scores as well as the truth exactly if the terms
    that it flips sum to zero or less. One matrix product gives those sums for all flips.

    Parameters
    ----------
    splits : the `r_terms` of each
    dependence : the variance of r over what it would be if the splits were independent
        r is scaled down by its root where r is small, and not at all at the most that flips can
        reach, since dependence does not move that bound.
    """
    n_terms = min(sum(map(len, splits)), MAX_TERMS)
    flipped = flips(n_terms, n_permutations)
    reached = np.zeros(splits[0].shape[1])
    for block in column_blocks(len(reached), VOXELS_PER_BLOCK):
        terms = sum_groups(np.vstack([own[:, block] for own in splits]), n_terms)
        r, most = terms.sum(axis=0), np.abs(terms).sum(axis=0)
        nearness = (r / np.where(most > 0, most, 1)) ** 2
        allowance = (r - r / np.sqrt(dependence - (dependence - 1) * nearness)) / 2
        for some in column_blocks(n_permutations, FLIPS_PER_BLOCK):
            lost = flipped[some].astype(terms.dtype) @ terms
            # Counting in short integers is far quicker than count_nonzero.
            reached[block] += (lost <= allowance).view(np.uint8).sum(axis=0, dtype=np.uint16)
    return (1 + reached) / (1 + n_permutations)


def flips(n_terms: int, n_permutations: int) -> IntArray:
    """A 1 for each term that each permutation flips. They are the same for all voxels and fits."""
    return np.random.default_rng(0).integers(2, size=(n_permutations, n_terms), dtype=np.uint8)


def false_discovery_q(p: FloatArray) -> FloatArray:
    """Benjamini and Hochberg's adjusted p-values. NaN is no test, and stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q
