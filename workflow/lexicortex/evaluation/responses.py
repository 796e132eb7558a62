"""One subject's prepared responses: the averages and reliabilities that fits need."""

from pathlib import Path

import numpy as np

from lexicortex.arrays import BoolArray, Columns, FloatArray
from lexicortex.storage import open_stored


class Responses:
    """A subject's responses file, open for reading.

    Attributes
    ----------
    lengths, n_repeats : dict of int by story
    simulated : bool
    test_story : the story whose reliability is reported; the last, if none is given
    """

    def __init__(self, path: str | Path, test_story: str | None = None) -> None:
        self._file = open_stored(path, "responses")
        self.simulated = bool(self._file.attrs["simulated"])
        self.lengths = {story: len(group["mean"]) for story, group in self._file.items()}
        self.n_repeats = {s: int(group.attrs["n_repeats"]) for s, group in self._file.items()}
        self.test_story = test_story or list(self.lengths)[-1]

    def series(self, story: str, part: str = "mean") -> Columns:
        """The ``mean``, ``odd`` or ``even`` average of shape (n_trs, n_voxels), not yet read."""
        return self._file[story][part]

    def statistic(self, story: str, name: str) -> FloatArray:
        """A repeated story's ``ev``, ``ceiling``, or any other array in docs/results.md."""
        return self._file[story][name][:]

    def valid(self, *stories: str) -> BoolArray:
        """Which voxels are finite, and vary, in every repeat of the stories."""
        return np.logical_and.reduce([self._file[story]["valid"][:] for story in stories])
