"""Each voxel's p-value from flipping the signs of frequencies, and the false discovery rate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexicortex.arrays import Columns, FloatArray, IntArray, column_blocks, unit_columns
from lexicortex.evaluation.frequencies import Frequencies, sum_groups

VOXELS_PER_BLOCK, FLIPS_PER_BLOCK = 512, 2048
MAX_TERMS = 384
"""A longer test side flips several frequencies as one."""


class Side(NamedTuple):
    """One split's responses and predictions."""

    observed: Columns
    predicted: Columns
    frequencies: Frequencies


def permutation_p(sides: Sequence[Side], n_permutations: int, dependence: float = 1) -> FloatArray:
    """The one-sided p-value of each voxel's mean r over the splits, as (b + 1) / (n + 1).

    Flipping the sign of a cosine in the prediction keeps its autocorrelation, and its length. Since
    r is a sum with a term for each cosine, a flip scores as well as the truth exactly if the terms
    that it flips sum to zero or less. One matrix product gives those sums for all flips.

    Parameters
    ----------
    dependence : the variance of r over what it would be if the splits were independent
        r is scaled down by its root where r is small, and not at all at the most that flips can
        reach, since dependence does not move that bound.
    """
    n_terms = min(sum(side.frequencies.n_trs for side in sides), MAX_TERMS)
    flipped = flips(n_terms, n_permutations)
    reached = np.zeros(sides[0].observed.shape[1])
    for block in column_blocks(len(reached), VOXELS_PER_BLOCK):
        terms = sum_groups(np.vstack([_terms(side, block) for side in sides]), n_terms)
        r, most = terms.sum(axis=0), np.abs(terms).sum(axis=0)
        nearness = (r / np.where(most > 0, most, 1)) ** 2
        allowance = (r - r / np.sqrt(dependence - (dependence - 1) * nearness)) / 2
        for some in column_blocks(n_permutations, FLIPS_PER_BLOCK):
            lost = flipped[some].astype(np.float32) @ terms
            reached[block] += np.count_nonzero(lost <= allowance, axis=0)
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


def _terms(side: Side, voxels: slice) -> FloatArray:
    observed, predicted = (
        side.frequencies(unit_columns(series[:, voxels]).astype(np.float32))
        for series in (side.observed, side.predicted)
    )
    return observed * predicted
