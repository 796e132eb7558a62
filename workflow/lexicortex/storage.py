"""HDF5 files with a kind and a format version."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import h5py

from lexicortex.errors import InputError

FORMAT_VERSION = 1


@contextmanager
def create_stored(path: str | Path, kind: str) -> Iterator[h5py.File]:
    """Write an HDF5 file, which appears whole or not at all."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        with h5py.File(partial, "w", track_order=True) as file:
            file.attrs.update(format=f"lexicortex.{kind}", format_version=FORMAT_VERSION)
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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
