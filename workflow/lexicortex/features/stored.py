"""A model's features on disk. They do not depend on the length of any scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.storage.hdf5 import open_stored


@dataclass(frozen=True)
class StoryFeatures:
    """The features of one story, from row 0 to its last word.

    Attributes
    ----------
    values : array of shape (n_rows, n_dimensions)
    silence : array of shape (n_dimensions,)
        The features of a TR with no words.
    n_tokens : array of shape (n_rows,)
        Sub-tokens, counted word by word.
    architecture : dict
        The model's ``layers``, ``hidden_size`` and ``heads``, or 0 where it has none.
    layers : for states in context, the layers that lie side by side in ``values``
    """

    values: FloatArray
    silence: FloatArray
    n_tokens: IntArray
    architecture: dict[str, int]
    layers: Sequence[int] = ()

    def over(self, n_trs: int, first: float = 0) -> FloatArray:
        """The rows of a scan that starts at row ``first``, continued with silence to its end.

        A TR that straddles two rows takes from each by their overlap.
        """
        if first < 0:
            raise ValueError(f"The scan starts {-first:g} TRs before the features do.")
        rows, late = self.values[int(first) :][: n_trs + 1], first % 1
        rows = np.vstack([rows, np.tile(self.silence, (n_trs + 1 - len(rows), 1))])
        return (1 - late) * rows[:-1] + late * rows[1:] if late else rows[:-1]

    def write(self, group: h5py.Group) -> None:
        group.update(values=self.values, silence=self.silence, n_tokens=self.n_tokens)
        group.attrs.update(self.architecture)
        if self.layers:
            group["layers"] = self.layers

    @classmethod
    def read(cls, group: h5py.Group, layer: int | None = None) -> Self:
        architecture = {name: int(size) for name, size in group.attrs.items()}
        layers = stored_layers(group) if layer is None else [layer]
        columns = layer_columns(group, layer)
        values, silence = group["values"][:, columns], group["silence"][columns]
        return cls(values, silence, group["n_tokens"][:], architecture, layers)


def read_features(path: str | Path) -> dict[str, StoryFeatures]:
    """Read a features file, by story."""
    with open_stored(path, "features") as file:
        return {story: StoryFeatures.read(group) for story, group in file.items()}


def stored_depth(path: str | Path) -> int:
    """The layers of the model that a features file is from."""
    with open_stored(path, "features") as file:
        return int(next(iter(file.values())).attrs["layers"])


def stored_layers(group: h5py.Group) -> list[int]:
    """The layers of a story's states in context. Any other features have none."""
    return group["layers"][:].tolist() if "layers" in group else []


def layer_columns(group: h5py.Group, layer: int | None) -> slice:
    if layer is None:
        return slice(None)
    layers = stored_layers(group)
    place, width = layers.index(layer), len(group["silence"]) // len(layers)
    return slice(place * width, (place + 1) * width)
