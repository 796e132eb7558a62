"""HDF5 files with a kind and a format version."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py

from lexicortex.errors import InputError
from lexicortex.storage.atomic import atomic_write

FORMAT_VERSION = 1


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
