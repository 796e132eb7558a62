"""HDF5 files with a kind and a format version."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from h5py import h5d, h5o, h5p, h5s, h5t
from numpy.typing import NDArray

from lexicortex.errors import InputError
from lexicortex.storage.atomic import atomic_write

FORMAT_VERSION = 1
_UNDATED = h5p.create(h5p.DATASET_CREATE)
_UNDATED.set_obj_track_times(False)  # or equal content would give other digests


@contextmanager
def create_stored(path: str | Path, kind: str, *, shared: bool = False) -> Iterator[h5py.File]:
    """Write an HDF5 file, which appears whole or not at all."""
    with (
        atomic_write(path, shared=shared) as partial,
        h5py.File(partial, "w", track_order=True) as file,
    ):
        file.attrs.update(format=f"lexicortex.{kind}", format_version=FORMAT_VERSION)
        yield file


def open_stored(path: str | Path, kind: str) -> h5py.File:
    """Open an HDF5 file of ours, after checking its kind and version."""
    file = h5py.File(path, "r")
    found, version = file.attrs.get("format"), file.attrs.get("format_version")
    if found == f"lexicortex.{kind}" and version == FORMAT_VERSION:
        return file
    file.close()
    if found != f"lexicortex.{kind}":
        raise InputError(f"{path} is not a {kind} file written by lexicortex.")
    raise InputError(
        f"{path} has format version {version}, and this release reads version {FORMAT_VERSION}. "
        "Upgrade lexicortex."
    )


def write_arrays(group: h5py.Group, arrays: Mapping[str, Any]) -> None:
    """As ``group.update``, which takes five times as long for each small array."""
    for name, values in arrays.items():
        array = np.asarray(values, order="C")
        space, kind = h5s.create_simple(array.shape), h5t.py_create(array.dtype)
        h5d.create(group.id, name.encode(), kind, space, _UNDATED).write(h5s.ALL, h5s.ALL, array)


def read_arrays(group: h5py.Group, names: Container[str] | None = None) -> dict[str, NDArray[Any]]:
    """The group's own arrays of numbers, or those among ``names``."""
    arrays = {}
    for name in group.id:
        is_wanted = names is None or name.decode() in names
        if is_wanted and isinstance(item := h5o.open(group.id, name), h5d.DatasetID):
            arrays[name.decode()] = array = np.empty(item.shape, item.dtype)
            item.read(h5s.ALL, h5s.ALL, array)
    return arrays
