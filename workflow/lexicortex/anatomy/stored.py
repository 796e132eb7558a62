"""A subject's anatomy on disk. Reading it needs no pycortex."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lexicortex.anatomy.canvas import Canvas
from lexicortex.arrays import IntArray
from lexicortex.datasets.grid import Grid
from lexicortex.storage.hdf5 import create_stored, open_stored


@dataclass(frozen=True)
class Anatomy:
    """Where the columns of a subject's responses lie. ``regions`` holds column numbers by name."""

    grid: Grid
    canvas: Canvas
    regions: dict[str, IntArray]

    def write(self, path: str | Path) -> None:
        with create_stored(path, "anatomy") as file:
            file.attrs.update(shape=self.grid.shape, space=self.grid.space)
            file.update(affine=self.grid.affine, voxels=self.grid.voxels)
            self.canvas.write(file.create_group("canvas"))
            # A name may hold a slash, so it cannot name the array.
            regions = file.create_group("regions", track_order=True)
            for number, (name, voxels) in enumerate(self.regions.items()):
                regions.create_dataset(str(number), data=voxels).attrs["name"] = name

    @classmethod
    def read(cls, path: str | Path) -> Self:
        with open_stored(path, "anatomy") as file:
            shape, space = tuple(file.attrs["shape"].tolist()), int(file.attrs["space"])
            return cls(
                Grid(shape, file["affine"][:], file["voxels"][:], space),
                Canvas.read(file["canvas"]),
                {voxels.attrs["name"]: voxels[:] for voxels in file["regions"].values()},
            )
