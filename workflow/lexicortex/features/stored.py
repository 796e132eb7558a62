"""A language model's features on disk. They do not depend on the length of any scan."""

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
    """

    values: FloatArray
    silence: FloatArray
    n_tokens: IntArray
    architecture: dict[str, int]

    def over(self, n_trs: int) -> FloatArray:
        """The rows of a scan: cut where it ends, or continued with silence."""
        after = np.tile(self.silence, (max(n_trs - len(self.values), 0), 1))
        return np.vstack([self.values[:n_trs], after])

    def write(self, group: h5py.Group) -> None:
        group.update(values=self.values, silence=self.silence, n_tokens=self.n_tokens)
        group.attrs.update(self.architecture)

    @classmethod
    def read(cls, group: h5py.Group) -> Self:
        architecture = {name: int(size) for name, size in group.attrs.items()}
        return cls(group["values"][:], group["silence"][:], group["n_tokens"][:], architecture)


def read_features(path: str | Path) -> dict[str, StoryFeatures]:
    """Read a features file, by story."""
    with open_stored(path, "features") as file:
        return {story: StoryFeatures.read(group) for story, group in file.items()}
