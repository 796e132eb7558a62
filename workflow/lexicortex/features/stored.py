"""A language model's features on disk. They do not depend on the length of any scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.storage import open_stored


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

    def over(self, n_trs: int) -> FloatArray:
        """The rows of a scan: cut where it ends, or continued with silence."""
        after = np.tile(self.silence, (max(n_trs - len(self.values), 0), 1))
        return np.vstack([self.values[:n_trs], after])

    def write(self, group: h5py.Group) -> None:
        group.update(values=self.values, silence=self.silence, n_tokens=self.n_tokens)
        group.attrs.update(self.architecture)
        if self.layers:
            group["layers"] = self.layers

    @classmethod
    def read(cls, group: h5py.Group, layer: int | None = None) -> Self:
        architecture = {name: int(size) for name, size in group.attrs.items()}
        layers, columns = _layers(group), slice(None)
        if layer is not None:
            place, width = layers.index(layer), len(group["silence"]) // len(layers)
            layers, columns = [layer], slice(place * width, (place + 1) * width)
        values, silence = group["values"][:, columns], group["silence"][columns]
        return cls(values, silence, group["n_tokens"][:], architecture, layers)


def read_features(path: str | Path, layer: int | None = None) -> dict[str, StoryFeatures]:
    """Read a features file, or one of its layers, by story."""
    with open_stored(path, "features") as file:
        return {story: StoryFeatures.read(group, layer) for story, group in file.items()}


def stored_layers(path: str | Path) -> list[int]:
    """The layers in a file of states in context. Any other features file has none."""
    with open_stored(path, "features") as file:
        return _layers(next(iter(file.values())))


def _layers(group: h5py.Group) -> list[int]:
    return group["layers"][:].tolist() if "layers" in group else []
