"""One subject's responses to one story, as they lie on disk."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import h5py
import numpy as np
import pandas as pd
from nibabel.filebasedimages import ImageFileError

from lexicortex.arrays import FloatArray
from lexicortex.datasets.grid import Grid
from lexicortex.datasets.images import ImageSeries
from lexicortex.errors import InputError


@dataclass(frozen=True)
class Recording:
    """An array of shape (n_trs, n_voxels) or (n_repeats, n_trs, n_voxels), not yet read."""

    array: Any
    simulated: bool = False
    tr: float | None = None

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of repeats, TRs and voxels."""
        n_repeats, n_trs, n_voxels = (1, *self.array.shape)[-3:]
        return n_repeats, n_trs, n_voxels

    def read(self, voxels: slice) -> FloatArray:
        """Read an array of shape (n_repeats, n_trs, n_chosen), in float64."""
        block = np.array(self.array[..., voxels], dtype=np.float64)
        return block.reshape(*self.shape[:2], -1)


@contextmanager
def open_recording(
    path: str | Path, *right: str, checksum: str | None = None, grid: Grid | None = None
) -> Iterator[Recording]:
    """Open ds003020's HDF5 layout, a NumPy array, an image, or a pickle with its checksum.

    A GIFTI file may come with its ``right`` hemisphere, and a 4-D volume needs the mask's ``grid``.
    """
    path = Path(path)
    with ExitStack() as stack:
        try:
            match path.suffix.lower():
                case ".hf5" | ".h5" | ".hdf5":
                    recording = _from_hdf5(stack.enter_context(h5py.File(path, "r")), path)
                case ".npy":
                    recording = Recording(np.load(path, mmap_mode="r"))
                case ".pkl":
                    recording = _from_pickle(path, checksum)
                case ".nii" | ".gz" | ".gii":
                    series = ImageSeries([str(path), *right], grid)
                    recording = Recording(series, series.simulated, series.tr)
                case _:
                    raise InputError(f"{path}: expected HDF5, .npy, NIfTI, GIFTI or CIFTI.")
        except InputError:
            raise
        except (OSError, ValueError, EOFError, ImageFileError, ExpatError) as error:
            raise InputError(f"{path} cannot be read; it may be incomplete. {error}") from error
        array = recording.array
        if array.ndim not in (2, 3) or not array.size or array.dtype.kind not in "fiu":
            raise InputError(
                f"{path} holds {array.dtype} values in the shape {array.shape}. Expected numbers "
                "in the shape (TRs, voxels) or (repeats, TRs, voxels)."
            )
        yield recording


def _from_hdf5(file: h5py.File, path: Path) -> Recording:
    for key in ("individual_repeats", "data"):
        if isinstance(file.get(key), h5py.Dataset):
            return Recording(file[key], simulated=bool(file.attrs.get("simulated", False)))
    raise InputError(
        f"{path} holds {list(file)}. Expected an array named 'individual_repeats' "
        "(repeats, TRs, voxels) or 'data' (TRs, voxels). Rename the array."
    )


def _from_pickle(path: Path, checksum: str | None) -> Recording:
    content = path.read_bytes()
    if checksum != f"sha256:{hashlib.sha256(content).hexdigest()}":
        raise InputError(
            f"{path} is a pickle that does not match a published checksum, and opening a pickle "
            "can run code. Download it again or, if it is your own, save the array as .npy."
        )
    # The frame's text index is one TR early, so it is dropped.
    return Recording(pd.read_pickle(io.BytesIO(content)).to_numpy())
