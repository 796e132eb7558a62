"""Simulated voxels on the real cortex of pycortex's subject S1."""

import json
from collections.abc import Mapping
from pathlib import Path

import nibabel
import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.anatomy import MATRICES, REFERENCE, AnatomyFiles
from lexicortex.datasets.grid import Grid
from lexicortex.storage.atomic import write_text

HUBS = [(-54, 24, -3), (51, 23, -5), (-50, 52, 15), (-50, -8, 12), (52, -4, 12)]
"""In S1's millimetres: auditory cortex, Broca's area, and the back of each temporal lobe."""


def simulate_grid(files: AnatomyFiles, n_voxels: int) -> None:
    """Write a transform and a mask, with voxels of the size at which so many cover the cortex."""
    points = _ribbon(files.pycortex, n_depths=3 + n_voxels // 100_000)
    corner, size = points.min(axis=0), 100.0
    while True:
        indices = ((points - corner) / size + 1).astype(int)
        shape = tuple((indices.max(axis=0) + 2).tolist())
        hits = np.bincount(np.ravel_multi_index(tuple(indices.T), shape))
        if (found := np.count_nonzero(hits)) >= n_voxels:
            break
        size *= min(0.99, (found / n_voxels) ** (1 / 3))
    fullest = np.argsort(-hits, kind="stable")[:n_voxels]
    affine = nibabel.affines.from_matvec(size * np.eye(3), corner - size / 2)
    grid = Grid(shape, affine, np.column_stack(np.unravel_index(fullest, shape)))
    for path in (files.mask, files.pycortex[REFERENCE]):
        grid.save(np.ones(n_voxels), Path(path), "simulated")
    matrices = {"coord": np.linalg.inv(affine).tolist(), "magnet": np.eye(4).tolist()}
    write_text(files.pycortex[MATRICES], json.dumps(matrices))


def hub_distance(grid: Grid) -> FloatArray:
    """Each voxel's millimetres from the nearest place where the simulated signal is strongest."""
    positions = grid.positions()
    return np.min([np.linalg.norm(positions - hub, axis=1) for hub in HUBS], axis=0)


def _ribbon(files: Mapping[str, str], n_depths: int) -> FloatArray:
    """Points between the white matter and the pia."""

    def vertices(surface: str) -> FloatArray:
        sides = (nibabel.load(files[f"surfaces/{surface}_{side}.gii"]) for side in ("lh", "rh"))
        return np.vstack([side.agg_data("pointset") for side in sides])

    white, pia = vertices("wm"), vertices("pia")
    return np.vstack([white + depth * (pia - white) for depth in np.linspace(0, 1, n_depths)])
