"""Responses in NIfTI, GIFTI and CIFTI files, as arrays of TRs by voxels."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from isal import igzip, isal_zlib

from lexicortex.arrays import BLOCK_VALUES, FloatArray, column_blocks
from lexicortex.datasets.grid import Grid
from lexicortex.errors import InputError

INCOMPLETE: tuple[Any, ...] = (EOFError, ValueError, igzip.BadGzipFile, isal_zlib.error)
SECONDS = {"sec": 1.0, "msec": 1e-3}


class ImageSeries:
    """One run: a 4-D volume within a mask, a CIFTI series, or a GIFTI file a hemisphere.

    The values are unpacked to a temporary file when they are first asked for.

    Attributes
    ----------
    shape : the numbers of TRs and voxels
    tr : the seconds between volumes, if the header says
    names : of the parcels of a CIFTI file that has them
    """

    dtype = np.dtype(np.float32)

    def __init__(self, paths: Sequence[str], grid: Grid | None) -> None:
        self._paths, self._grid = paths, grid
        self.tr: float | None = None
        self.simulated, self.names = False, list[str]()
        image = nibabel.load(path := paths[0])
        if isinstance(image, nibabel.GiftiImage):
            sides = [_surface(side) for side in (image, *map(nibabel.load, paths[1:]))]
            if len({len(side) for side in sides}) > 1:
                raise InputError(f"{' and '.join(paths)} differ in TRs. Expected one run's halves.")
            self.shape = (len(sides[0]), sum(side.shape[1] for side in sides))
        elif isinstance(image, nibabel.Cifti2Image):
            if not isinstance(series := image.header.get_axis(0), nibabel.cifti2.SeriesAxis):
                raise InputError(f"{path} is not a time series. Expected .dtseries or .ptseries.")
            self.shape, self.tr = image.shape, series.step
            if isinstance(parcels := image.header.get_axis(1), nibabel.cifti2.ParcelsAxis):
                self.names = parcels.name.tolist()
        else:
            if image.ndim != 4:
                raise InputError(f"{path} has the shape {image.shape}. Expected a 4-D series.")
            if grid is None:
                raise InputError(f"{path} is a volume, and needs dataset.anatomy.mask.")
            grid.check_same(image, path, "Set dataset.anatomy.mask to one made for these scans.")
            self.shape = (image.shape[3], len(grid.voxels))
            self.simulated = image.header["descrip"].item().startswith(b"simulated")
            if unit := SECONDS.get(image.header.get_xyzt_units()[1]):
                self.tr = unit * float(image.header.get_zooms()[3])
        # Many programs leave a TR of 0 or 1 in the header, whatever it was.
        self.tr = None if self.tr in (0, 1) else self.tr

    def __getitem__(self, key: Any) -> FloatArray:
        return self._values[key]

    @cached_property
    def _values(self) -> FloatArray:
        with tempfile.TemporaryFile() as file:
            try:
                for rows in self._rows():
                    file.write(np.ascontiguousarray(rows, np.float32).data)
            except INCOMPLETE as error:
                raise InputError(f"{self._paths[0]} is incomplete. {error}") from error
            file.flush()
            return np.memmap(file, np.float32, "r", shape=self.shape)

    def _rows(self) -> Iterator[FloatArray]:
        if self._paths[0].lower().endswith(".gii"):
            yield np.hstack([_surface(nibabel.load(path)) for path in self._paths])
            return
        image = nibabel.load(path := self._paths[0])
        if image.ndim == 2 or self._grid is None:
            yield np.asarray(image.dataobj)
            return
        # Unpacking takes most of the time, and ISA-L does it over twice as fast as zlib.
        with igzip.open(path) if path.lower().endswith(".gz") else Path(path).open("rb") as file:
            data = type(image).from_stream(file).dataobj
            places = np.ravel_multi_index(tuple(self._grid.voxels.T), data.shape[:3], order="F")
            for volumes in column_blocks(data.shape[3], BLOCK_VALUES // np.prod(data.shape[:3])):
                block = data[..., volumes].T
                yield block.reshape(len(block), -1).take(places, axis=1)


def _surface(image: Any) -> FloatArray:
    """An array for each TR, or one of vertices by TRs."""
    return np.vstack([array.data.T for array in image.darrays])
