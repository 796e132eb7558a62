"""Notice a matrix that was saved with a row for each voxel or parcel."""

import numpy as np

from lexicortex.arrays import FloatArray, varies

SMOOTHER = 4
"""How much less a value differs from the next in a row than from that below, in mean squares."""


def looks_transposed(run: FloatArray) -> bool:
    """Whether its rows, and not its columns, are each z-scored or each smooth, as series are."""
    rows, columns = varies(run.T), varies(run)
    run = run[:, columns] if columns.sum() / len(columns) >= rows.mean() else run[rows]
    if min(run.shape) < 3:
        return False
    if _are_standard(run) != _are_standard(run.T):
        return _are_standard(run.T)
    down, along = (np.median(np.diff(run, axis=axis) ** 2) for axis in (0, 1))
    return bool(down > SMOOTHER * along)


def _are_standard(columns: FloatArray) -> bool:
    return bool(np.allclose(columns.std(axis=0, ddof=0.5), 1, atol=0.5 / len(columns) + 1e-3))
