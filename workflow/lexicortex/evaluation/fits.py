"""Fit files: the scores, splits and learned settings of one cell of a study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
from numpy.typing import NDArray

from lexicortex.storage import open_stored

LABELS = ("subject", "model", "representation", "mapping", "direction", "protocol", "voxels")
type Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Fit:
    """A fit file's labels, and its arrays for each split, with those that all splits share."""

    labels: dict[str, str]
    simulated: bool
    splits: list[Arrays]


def read_fit(path: str | Path) -> Fit:
    with open_stored(path, "fit") as file:
        shared = _arrays(file)
        splits = [_arrays(item) | shared for item in file.values() if isinstance(item, h5py.Group)]
        return Fit({key: file.attrs[key] for key in LABELS}, bool(file.attrs["simulated"]), splits)


def _arrays(group: h5py.Group) -> Arrays:
    return {name: item[()] for name, item in group.items() if isinstance(item, h5py.Dataset)}
