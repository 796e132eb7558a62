"""A sheet of axial slices, for a subject with a mask and no surfaces."""

import math

import numpy as np
from nibabel.affines import voxel_sizes
from nibabel.orientations import apply_orientation, io_orientation
from scipy.sparse import csr_array

from lexicortex.anatomy.canvas import Canvas
from lexicortex.datasets.grid import Grid

MAX_SLICES = 18
MASK_GREY = 0.65


def slice_canvas(grid: Grid) -> Canvas:
    """Evenly spaced slices from the bottom up, each with the front at the top."""
    n_voxels, orientation = len(grid.voxels), io_orientation(grid.affine)
    columns = apply_orientation(grid.volume(np.arange(n_voxels), -1), orientation)
    x, y, z = (np.unique(axis) for axis in np.nonzero(columns >= 0))
    levels = [part[len(part) // 2] for part in np.array_split(z, min(len(z), MAX_SLICES))]
    slices = columns[x[0] : x[-1] + 1, y[0] : y[-1] + 1, levels].T[:, ::-1]

    across = math.ceil(math.sqrt(2 * len(slices)))
    slices = np.pad(slices, ((0, -len(slices) % across), (1, 1), (1, 1)), constant_values=-1)
    sheet = np.vstack([np.hstack(list(row)) for row in np.split(slices, len(slices) // across)])
    pixels = np.flatnonzero(sheet >= 0)
    shares = (np.ones(len(pixels), np.float32), (pixels, sheet.ravel()[pixels]))
    width, depth, _ = voxel_sizes(grid.affine)[np.argsort(orientation[:, 0])]
    background = np.where(sheet >= 0, MASK_GREY, np.nan)
    return Canvas(csr_array(shares, shape=(sheet.size, n_voxels)), background, depth / width)
