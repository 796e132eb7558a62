"""One subject's responses to one story, as they lie on disk."""

import hashlib
import io
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from nibabel.filebasedimages import ImageFileError

from lexicortex.arrays import FloatArray
from lexicortex.datasets.atlases import Atlas, ParcelSeries, open_parcels
from lexicortex.datasets.containers import open_container, transposed
from lexicortex.datasets.grid import Grid
from lexicortex.datasets.images import ImageSeries
from lexicortex.datasets.scan import IMAGE, TEXT
from lexicortex.datasets.series_tables import read_series
from lexicortex.errors import InputError

DAMAGE = (OSError, ValueError, EOFError, ImageFileError, ExpatError, BadZipFile, zlib.error)


@dataclass(frozen=True)
class Recording:
    """An array of shape (n_trs, n_voxels) or (n_repeats, n_trs, n_voxels), perhaps not yet read.

    Attributes
    ----------
    names : of its columns, if the file or the atlas has any
    """

    array: Any
    simulated: bool = False
    tr: float | None = None
    names: Sequence[str] = ()
    atlas: Atlas | None = None

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of repeats, TRs and voxels."""
        n_repeats, n_trs, n_voxels = (1, *self.array.shape)[-3:]
        return n_repeats, n_trs, n_voxels

    def read(self, voxels: slice) -> FloatArray:
        """Read an array of shape (n_repeats, n_trs, n_chosen), in float64."""
        block = np.array(self.array[..., voxels], dtype=np.float64, order="C")
        return block.reshape(*self.shape[:2], -1)


@contextmanager
def open_recording(
    *paths: str | Path,
    checksum: str | None = None,
    grid: Grid | None = None,
    atlas: Sequence[str] = (),
    array: str | None = None,
    transpose: bool | None = None,
) -> Iterator[Recording]:
    """Open a run's file, or its left and its right hemisphere. `Scan` describes the settings.

    A 4-D volume needs an atlas or a mask's ``grid``, and a pickle its checksum.
    """
    names = [*map(str, paths)]
    with ExitStack() as stack:
        try:
            if atlas:
                series, parcels = open_parcels(names, atlas, grid)
                means = ParcelSeries(series, parcels)
                sides = [Recording(means, series.simulated, series.tr, parcels.named(), parcels)]
            elif IMAGE.search(names[0]):
                series = ImageSeries(names, grid)
                sides = [Recording(series, series.simulated, series.tr, series.names)]
            else:
                sides = [_matrix(Path(n), checksum, array, bool(transpose), stack) for n in names]
        except InputError:
            raise
        except DAMAGE as error:
            files = " or ".join([*names, *atlas])
            raise InputError(f"{files} cannot be read; it may be incomplete. {error}") from error
        yield _side_by_side(sides, names) if sides[1:] else sides[0]


def _matrix(
    path: Path, checksum: str | None, key: str | None, transpose: bool, stack: ExitStack
) -> Recording:
    simulated, names = False, list[str]()
    match path.suffix.lower():
        case ".hf5" | ".h5" | ".hdf5" | ".npz" | ".mat":
            array, simulated = open_container(path, key, stack)
        case ".npy":
            array = np.load(path, mmap_mode="r")
        case ".pkl":
            array = _from_pickle(path, checksum)
        case suffix if suffix in TEXT:
            array, names = read_series(path, transposed=transpose)
            transpose = False
        case _:
            raise InputError(
                f"{path}: expected HDF5, .npy, .npz, .mat, NIfTI, GIFTI, CIFTI, or a table in "
                ".txt, .tsv, .csv or .1D."
            )
    if len(array.shape) not in (2, 3) or 0 in array.shape or array.dtype.kind not in "fiu":
        raise InputError(
            f"{path} holds {array.dtype} values in the shape {array.shape}. Expected numbers "
            "in the shape (TRs, voxels) or (repeats, TRs, voxels)."
        )
    return Recording(transposed(array) if transpose else array, simulated, names=names)


def _side_by_side(sides: Sequence[Recording], paths: Sequence[str]) -> Recording:
    if len({side.shape[:2] for side in sides}) > 1:
        raise InputError(f"{' and '.join(paths)} differ in TRs. Expected one run's halves.")
    names = [name for side in sides for name in side.names] * all(side.names for side in sides)
    if len(set(names)) < len(names):
        names = [f"{h} {name}" for h, side in zip("LR", sides, strict=True) for name in side.names]
    both = np.concatenate([side.array[..., :] for side in sides], axis=-1)
    return Recording(both, sides[0].simulated, names=names)


def _from_pickle(path: Path, checksum: str | None) -> FloatArray:
    content = path.read_bytes()
    if checksum != f"sha256:{hashlib.sha256(content).hexdigest()}":
        raise InputError(
            f"{path} is a pickle that does not match a published checksum, and opening a pickle "
            "can run code. Download it again or, if it is your own, save the array as .npy."
        )
    # The frame's text index is one TR early, so it is dropped.
    return pd.read_pickle(io.BytesIO(content)).to_numpy()
