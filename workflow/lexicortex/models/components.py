"""The principal axes of a mapping's inputs."""

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, IntArray, column_blocks
from lexicortex.hardware.devices import NUMPY, Device

FEW_COLUMNS = 1024


def principal_axes(
    X: Columns, rows: IntArray, n_axes: int | None, device: Device = NUMPY
) -> FloatArray | None:
    """Of some centred rows, as (n_columns, at most n_axes); or None if there are no more columns.

    With more columns than rows, they come from the kernel: if ``XX'u = λu``, an axis is ``X'u/√λ``.
    """
    if not n_axes or X.shape[1] <= n_axes:
        return None
    if X.shape[1] <= max(len(rows), FEW_COLUMNS):
        own = X[:, :][rows]
        return device.eigh((own.T @ own).astype(np.float64))[1][:, -n_axes:].astype(own.dtype)
    blocks = column_blocks(X.shape[1], BLOCK_VALUES // X.shape[0])
    kernel = np.zeros((len(rows), len(rows)))
    for block in blocks:
        kernel += (own := X[:, block][rows]) @ own.T
    strengths, vectors = device.eigh(kernel)
    # What is left of a direction that centring took away is rounding, and must not be blown up.
    strengths = np.maximum(strengths, 1e-6 * strengths[-1] or 1)
    left = (vectors / np.sqrt(strengths))[:, -n_axes:].astype(own.dtype)
    return np.vstack([X[:, block][rows].T @ left for block in blocks])
