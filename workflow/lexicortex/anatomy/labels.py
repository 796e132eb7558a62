"""Regions from a volume of whole-numbered labels."""

from pathlib import Path

import numpy as np

from lexicortex.arrays import IntArray
from lexicortex.datasets.grid import Grid, read_volume
from lexicortex.errors import InputError
from lexicortex.storage.delimited import read_columns

COLUMNS = {"index": ("index", "id"), "name": ("name", "region")}
MAX_REGIONS = 5000


def read_regions(path: str, names_file: str | None, grid: Grid) -> dict[str, IntArray]:
    """The columns in each region. Label 0 is no region, and labels that share a name are one."""
    image, volume = read_volume(path)
    advice = "Bring the labels into the mask's space and grid, by nearest neighbour."
    grid.check_same(image, path, advice)
    labels = np.nan_to_num(volume[tuple(grid.voxels.T)])
    if np.abs(labels - labels.round()).max() > 1e-3:
        raise InputError(f"{path} holds fractions. Expected one whole number a region. {advice}")
    labels = labels.round().astype(int)
    present = np.unique(labels[labels > 0]).tolist()
    if not 0 < len(present) <= MAX_REGIONS:
        raise InputError(
            f"{path} has {len(present):,} labels inside the mask. Expected 1 to {MAX_REGIONS:,}. "
            "Check dataset.anatomy.regions."
        )
    names = _read_names(Path(names_file)) if names_file else {n: str(n) for n in present}
    if unnamed := [label for label in present if label not in names]:
        raise InputError(
            f"{names_file} has no name for the labels {unnamed[:10]} of {path}. Add them, or "
            "check that its indices are the volume's own values, and do not count from 0."
        )
    members: dict[str, list[int]] = {}
    for label in present:
        members.setdefault(names[label], []).append(label)
    return {name: np.flatnonzero(np.isin(labels, own)) for name, own in members.items()}


def _read_names(path: Path) -> dict[int, str]:
    names: dict[int, str] = {}
    for line, (index, name) in read_columns(path, COLUMNS)[1]:
        if not name:
            continue
        if not (index := index.removesuffix(".0")).isdecimal():
            raise InputError(
                f"{path}, line {line}: {name!r} has the index {index!r}. Expected a whole number."
            )
        if names.setdefault(int(index), name) != name:
            raise InputError(f"{path}, line {line}: the index {index} has two names. Remove one.")
    return names
