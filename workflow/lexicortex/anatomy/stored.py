"""A subject's anatomy on disk. Reading it needs no pycortex."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from lexicortex.anatomy.canvas import Canvas
from lexicortex.anatomy.surface import Surface
from lexicortex.arrays import FloatArray, IntArray
from lexicortex.datasets.grid import Grid
from lexicortex.storage.hdf5 import create_stored, open_stored

STANDARD_SPACES = (3, 4, 5)
"""NIfTI's codes for Talairach, MNI and other templates."""


@dataclass(frozen=True)
class Anatomy:
    """Where the columns of a subject's responses lie.

    Attributes
    ----------
    canvas : none for a surface that is the subject's own
    regions : column numbers by name
    columns : if they are an atlas's parcels, that of each voxel or vertex, or -1
    """

    grid: Grid | Surface
    canvas: Canvas | None
    regions: dict[str, IntArray]
    columns: IntArray | None = None

    def save(self, values: FloatArray, stem: Path, description: str) -> list[Path]:
        """Write one value a column as NIfTI, GIFTI or CIFTI, and give the paths."""
        values = values if self.columns is None else np.append(values, np.nan)[self.columns]
        if isinstance(self.grid, Surface):
            return self.grid.save(values, stem, description)
        self.grid.save(values, path := Path(f"{stem}.nii.gz"), description)
        return [path]

    def write(self, path: str | Path) -> None:
        with create_stored(path, "anatomy") as file:
            if isinstance(self.grid, Surface):
                file.update(sizes=self.grid.sizes, template=np.frombuffer(self.grid.template, "u1"))
            else:
                file.attrs.update(shape=self.grid.shape, space=self.grid.space)
                file.update(affine=self.grid.affine, voxels=self.grid.voxels)
            if self.canvas:
                self.canvas.write(file.create_group("canvas"))
            if self.columns is not None:
                file["columns"] = self.columns
            # A name may hold a slash, so it cannot name the array.
            regions = file.create_group("regions", track_order=True)
            for number, (name, voxels) in enumerate(self.regions.items()):
                regions.create_dataset(str(number), data=voxels).attrs["name"] = name

    @classmethod
    def read(cls, path: str | Path) -> Self:
        with open_stored(path, "anatomy") as file:
            canvas = Canvas.read(file["canvas"]) if "canvas" in file else None
            columns = file["columns"][:] if "columns" in file else None
            return cls(_grid(file), canvas, read_regions(path), columns)


def read_regions(path: str | Path) -> dict[str, IntArray]:
    with open_stored(path, "anatomy") as file:
        return {voxels.attrs["name"]: voxels[:] for voxels in file["regions"].values()}


def read_places(path: str | Path, is_standard: bool) -> tuple[Hashable, IntArray]:
    """What identifies its space, or None if that is the subject's own; and each column's place."""
    with open_stored(path, "anatomy") as file:
        grid = _grid(file)
    if isinstance(grid, Surface):
        return (*grid.sizes, grid.template), np.arange(sum(grid.sizes))
    space = (*grid.shape, *grid.affine.round(2).flat)
    places = np.ravel_multi_index(tuple(grid.voxels.T), grid.shape)
    return space if is_standard or grid.space in STANDARD_SPACES else None, places


def _grid(file: h5py.File) -> Grid | Surface:
    if "sizes" in file:
        return Surface(file["sizes"][:].tolist(), file["template"][:].tobytes())
    shape, space = tuple(file.attrs["shape"].tolist()), int(file.attrs["space"])
    return Grid(shape, file["affine"][:], file["voxels"][:], space)
