"""How much of a voxel's response repeats when the story does."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.evaluation.metrics import correlate


def halves(repeats: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean of repeats 1, 3, 5, ... and the mean of repeats 2, 4, 6, ...

    Parameters
    ----------
    repeats : array of shape (n_repeats, n_trs, n_voxels)
    """
    return repeats[0::2].mean(axis=0), repeats[1::2].mean(axis=0)


def split_half_reliability(repeats: FloatArray) -> FloatArray:
    """Correlate the mean of the odd repeats with the mean of the even ones, for each voxel."""
    return correlate(*halves(repeats))


def explainable_variance(split_half: FloatArray) -> FloatArray:
    """The EV that selects voxels: the squared split-half correlation, or 0 if that is negative."""
    return np.maximum(split_half, 0) ** 2


def variance_ratio(repeats: FloatArray) -> FloatArray:
    """The other EV: the share of one repeat's variance that all repeats have in common.

    With each of N repeats z-scored, this is ``v − (1 − v) / (N − 1)``, where ``v`` is the variance
    of their mean. The second term removes the bias, so pure noise scores zero.

    Parameters
    ----------
    repeats : array of shape (n_repeats, n_trs, n_voxels)
    """
    scaled_sum = np.einsum("ntv,nv->tv", repeats, 1 / repeats.std(axis=1))
    of_mean = scaled_sum.var(axis=0) / len(repeats) ** 2
    return of_mean - (1 - of_mean) / (len(repeats) - 1)


def spearman_brown(split_half: FloatArray, n_repeats: int = 2) -> FloatArray:
    """The noise ceiling ρ: the reliability of the mean of all repeats.

    For halves of equal size this is ``2r / (1 + r)``. For halves of ``a`` and ``b`` repeats, the
    same model of signal and noise gives ``2Nr / (Nr + √((a − b)²r² + 4ab))``.
    """
    a, b = (n_repeats + 1) // 2, n_repeats // 2
    scaled = n_repeats * split_half
    denominator = scaled + np.sqrt((a - b) ** 2 * split_half**2 + 4 * a * b)
    return 2 * scaled / np.where(denominator > 0, denominator, np.nan)
