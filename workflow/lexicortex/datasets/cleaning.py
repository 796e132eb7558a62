"""Take slow drift, confounds and dropouts out of a run."""

from collections.abc import Mapping

import numpy as np

from lexicortex.arrays import BoolArray, FloatArray, IntArray
from lexicortex.errors import InputError

RAW_BASELINE = 5
"""How many standard deviations from zero a voxel lies, if it is in the scanner's units."""
MOST_DROPPED = 0.1


def drift_terms(n_trs: int, tr: float, cutoff: float, degree: int = 2) -> FloatArray:
    """The powers of time up to a degree, and the cosines with a period of ``cutoff`` s or more.

    Cosines are flat at both ends of the run, so alone they would leave some of any drift there.
    """
    time = (np.arange(n_trs)[:, None] + 0.5) / n_trs
    orders = np.arange(1, min(int(2 * n_trs * tr / cutoff), n_trs - 1) + 1)
    return np.hstack([time ** np.arange(degree + 1), np.cos(np.pi * time * orders)])


def span(terms: FloatArray) -> FloatArray:
    """An orthonormal basis of the columns, whatever their units."""
    lengths = np.linalg.norm(terms, axis=0)
    vectors, strengths, _ = np.linalg.svd(terms / np.where(lengths, lengths, 1), False)
    return vectors[:, strengths > 1e-9]


def check_freedom(nuisance: Mapping[str, FloatArray]) -> None:
    """Refuse terms, by the file that they belong to, that would leave too little of a run."""
    for name, terms in nuisance.items():
        n_trs, taken = span(terms).shape
        if 2 * taken > n_trs:
            raise InputError(
                f"{name}: drift and confounds take {taken} of the {n_trs} degrees of freedom in "
                "the TRs that they are fitted on, and may take half at most. Name fewer columns "
                "in dataset.clean.confounds, or raise dataset.clean.cutoff."
            )


def residual(values: FloatArray, basis: FloatArray) -> FloatArray:
    """What a basis leaves of each column, in float64. Mere rounding error becomes zero."""
    left = values - basis @ (basis.T @ values)
    rounding = np.finfo(np.float32).eps * np.linalg.norm(values, axis=0)
    left[:, np.linalg.norm(left, axis=0) <= rounding] = 0
    return left


def without_drift(values: FloatArray, terms: FloatArray, tested: IntArray | None) -> FloatArray:
    """Features, less some terms. Rows outside a ``tested`` block are cleaned by themselves."""
    cleaned = residual(values, span(terms))
    if tested is not None:
        rest = np.delete(np.arange(len(values)), tested)
        cleaned[rest] = residual(values[rest], span(terms[rest]))
    return cleaned.astype(np.float32)


def spread(values: FloatArray) -> FloatArray:
    """Each column's sample standard deviation, or 1 where it has none."""
    deviation = values.std(axis=0, ddof=1)
    return np.where(deviation > 0, deviation, 1)


def fill_dropouts(run: FloatArray) -> None:
    """Interpolate over the zeros of voxels in scanner units, which mean that nothing was recorded.

    A voxel that has too many becomes NaN.
    """
    columns = np.flatnonzero((run == 0).any(axis=0) & run.any(axis=0))
    values = run[:, columns]
    dropped = values == 0
    level = np.abs(values.mean(axis=0, where=~dropped))
    dropped &= level > RAW_BASELINE * values.std(axis=0, where=~dropped)
    before, after = _latest(~dropped), len(run) - 1 - _latest(~dropped[::-1])[::-1]
    before, after = np.where(before < 0, after, before), np.where(after < len(run), after, before)
    share = (np.arange(len(run))[:, None] - before) / np.maximum(after - before, 1)
    first, second = (np.take_along_axis(values, rows, axis=0) for rows in (before, after))
    lost = dropped.mean(axis=0) > MOST_DROPPED
    run[:, columns] = np.where(lost, np.nan, first + share * (second - first))


def _latest(kept: BoolArray) -> IntArray:
    """For each row and column, the last kept row up to it, or -1."""
    return np.maximum.accumulate(np.where(kept, np.arange(len(kept))[:, None], -1))
