"""A subject's flatmap and regions, from pycortex."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy.sparse import csr_array

from lexicortex.anatomy.canvas import GYRUS_GREY, SULCUS_GREY, Canvas
from lexicortex.anatomy.filestore import private_subject
from lexicortex.arrays import BoolArray, FloatArray, IntArray
from lexicortex.datasets.anatomy import TRANSFORM
from lexicortex.datasets.grid import Grid

HEIGHT = 512


def flatten(files: Mapping[str, str], grid: Grid) -> tuple[Canvas, dict[str, IntArray]]:
    """The flatmap, and the columns in each region that is drawn on it.

    A voxel is in a region if more than half of the flatmap that samples it is.
    """
    with private_subject(files) as (cortex, subject):
        inside, _ = cortex.quickflat.utils.get_flatmask(subject, HEIGHT)
        sampler = cortex.quickflat.utils.get_flatcache(subject, TRANSFORM, height=HEIGHT)
        curvature, _ = cortex.quickflat.make_flatmap_image(cortex.db.get_surfinfo(subject), HEIGHT)
        brain = ~np.isnan(curvature)
        drawn = "overlays.svg" in files
        areas = dict(_areas(cortex.db.get_overlay(subject), brain)) if drawn else {}

    # pycortex counts pixels up each column, and voxels along the first axis first.
    x, y = np.nonzero(inside)
    pixels = np.ravel_multi_index((HEIGHT - 1 - y, x), brain.shape)
    own = sampler[:, np.ravel_multi_index(tuple(grid.voxels.T), grid.shape, order="F")].tocoo()
    weights = csr_array(
        (own.data.astype(np.float32), (pixels[own.row], own.col)),
        shape=(brain.size, len(grid.voxels)),
    )
    half = weights.sum(axis=0) / 2
    regions = {name: np.flatnonzero(area.ravel() @ weights > half) for name, area in areas.items()}
    background = np.where(brain, np.where(curvature > 0, GYRUS_GREY, SULCUS_GREY), np.nan)
    canvas = Canvas(
        weights,
        background.astype(np.float32),
        outlines=np.vstack([_outline(area) for area in (brain, *areas.values())]),
        captions=[(name, *at) for name, area in areas.items() for at in _centres(area)],
    )
    return canvas, {name: voxels for name, voxels in regions.items() if len(voxels)}


def _areas(overlay: Any, brain: BoolArray) -> Iterator[tuple[str, BoolArray]]:
    """The pixels within each region's curves. The drawing spans the flatmap, from its top left."""
    rows, columns = np.nonzero(brain)
    points = np.column_stack([columns, rows]) / np.subtract(brain.shape[::-1], 1) * overlay.svgshape
    for name, shape in sorted(overlay.rois.shapes.items()):
        area = np.zeros_like(brain)
        for curve in shape.splines:
            low, high = curve.vertices.min(axis=0), curve.vertices.max(axis=0)
            near = np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))
            within = near[curve.contains_points(points[near])]
            area[rows[within], columns[within]] = True
        if area.any():
            yield name, area


def _outline(area: BoolArray) -> FloatArray:
    lines: Any = contour_generator(z=np.pad(area, 1).astype(float)).lines(0.5)
    return np.vstack([part for line in lines for part in (line - 1, [[np.nan, np.nan]])])


def _centres(area: BoolArray) -> Iterator[tuple[float, float]]:
    """The middle of a region in each half of the picture."""
    rows, columns = np.nonzero(area)
    for half in (columns < area.shape[1] / 2, columns >= area.shape[1] / 2):
        if half.any():
            yield float(np.median(columns[half])), float(np.median(rows[half]))
