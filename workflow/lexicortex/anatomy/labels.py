"""Regions from a volume of whole-numbered labels."""

from pathlib import Path

import numpy as np

from lexicortex.arrays import IntArray
from lexicortex.datasets.grid import Grid, read_volume, whole_labels
from lexicortex.datasets.name_tables import read_names
from lexicortex.errors import InputError

MAX_REGIONS = 5000


def read_regions(path: str, names_file: str | None, grid: Grid) -> dict[str, IntArray]:
    """The columns in each region. Label 0 is no region, and labels that share a name are one."""
    image, volume = read_volume(path)
    advice = "Bring the labels into the mask's space and grid, by nearest neighbour."
    grid.check_same(image, path, advice)
    labels = whole_labels(volume[tuple(grid.voxels.T)], path)
    present = np.unique(labels[labels > 0]).tolist()
    if not 0 < len(present) <= MAX_REGIONS:
        raise InputError(
            f"{path} has {len(present):,} labels inside the mask. Expected 1 to {MAX_REGIONS:,}. "
            "Check dataset.anatomy.regions."
        )
    names = read_names(Path(names_file)).of(present, path) if names_file else map(str, present)
    members: dict[str, list[int]] = {}
    for label, name in zip(present, names, strict=True):
        members.setdefault(name, []).append(label)
    return {name: np.flatnonzero(np.isin(labels, own)) for name, own in members.items()}
