"""A series at times between its rows."""

import numpy as np

from lexicortex.arrays import FloatArray

LANCZOS_LOBES = 3


def lanczos(distance: FloatArray) -> FloatArray:
    weights = np.sinc(distance) * np.sinc(distance / LANCZOS_LOBES)
    return np.where(np.abs(distance) < LANCZOS_LOBES, weights, 0)


def rows_from(values: FloatArray, first: float, n_rows: int) -> FloatArray:
    """The rows ``first``, ``first + 1`` and so on. Beyond either end, the series stands still.

    Between rows it is under the Lanczos filter, since a straight line would smooth it.
    """
    whole, late = divmod(round(first, 6), 1)
    steps = np.arange(1 - LANCZOS_LOBES, LANCZOS_LOBES + 1) if late else np.zeros(1, int)
    weights = lanczos(steps - late)
    rows = (int(whole) + steps[:, None] + np.arange(n_rows)).clip(0, len(values) - 1)
    shifted = values[rows[0]] * float(weights[0] / weights.sum())
    for own, weight in zip(rows[1:], weights[1:] / weights.sum(), strict=True):
        shifted += values[own] * float(weight)
    return shifted
