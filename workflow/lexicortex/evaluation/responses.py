"""One subject's prepared responses: the averages and reliabilities that fits need."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lexicortex.arrays import BoolArray, Columns, FloatArray, IntArray
from lexicortex.datasets.cleaning import residual, span, spread, without_drift
from lexicortex.storage.hdf5 import open_stored

PARTS = {"mean": slice(None), "odd": slice(0, None, 2), "even": slice(1, None, 2)}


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

    def series(self, story: str, part: str = "mean", tested: IntArray | None = None) -> Columns:
        """The ``mean``, ``odd`` or ``even`` average of shape (n_trs, n_voxels), not yet read.

        With ``tested`` rows, the others are as if those had not been there when they were cleaned.
        """
        group = self._file[story]
        if tested is None or "nuisance0" not in group:
            return group[part]
        if "repeats" not in group:
            return CleanedApart(group[part], {0: group["nuisance0"][:]}, tested)
        chosen = range(self.n_repeats[story])[PARTS[part]]
        terms = {repeat: group[f"nuisance{repeat}"][:] for repeat in chosen}
        return CleanedApart(group["repeats"], terms, tested, group.attrs["standardized"])

    def drift(self, story: str) -> FloatArray | None:
        """The slow components that were taken from a story, in the shape (n_trs, n_terms)."""
        return self._file[story]["drift"][:] if "drift" in self._file[story] else None

    def without_drift(self, story: str, values: FloatArray, tested: IntArray | None) -> Columns:
        """Features, less the slow components that `series` lacks."""
        terms = self.drift(story)
        return values if terms is None else without_drift(values, terms, tested)

    def statistic(self, story: str, name: str) -> FloatArray:
        """A repeated story's ``ev``, ``ceiling``, or any other array in docs/results.md."""
        return self._file[story][name][:]

    def valid(self, *stories: str) -> BoolArray:
        """Which voxels are finite, and vary, in every repeat of the stories."""
        return np.logical_and.reduce([self._file[story]["valid"][:] for story in stories])


class CleanedApart:
    """The mean of cleaned runs, whose rows outside a test block are cleaned again by themselves.

    The first cleaning took ``D b`` from a run ``y``, with a ``b`` that the test block helped to
    fit. If ``P`` projects on the other rows of ``D``, then there ``(I − P)(y − D b) = (I − P) y``,
    whatever ``b`` was.

    Parameters
    ----------
    runs : an array of shape (n_trs, n_voxels) or (n_repeats, n_trs, n_voxels), not yet read
    terms : ``D``, for each repeat to use
    """

    def __init__(
        self,
        runs: Any,
        terms: Mapping[int, FloatArray],
        tested: IntArray,
        standardize: bool = False,
    ) -> None:
        self._runs, self._standardize, self.shape = runs, standardize, runs.shape[-2:]
        self._rest = np.delete(np.arange(self.shape[0]), tested)
        self._bases = {repeat: span(own[self._rest]) for repeat, own in terms.items()}

    def __getitem__(self, key: tuple[slice, slice], /) -> FloatArray:
        runs = np.array(self._runs[..., key[1]], ndmin=3, copy=None)
        for repeat, basis in self._bases.items():
            runs[repeat, self._rest] = rest = residual(runs[repeat, self._rest], basis)
            if self._standardize:
                runs[repeat] /= spread(rest)
        return runs[list(self._bases)].mean(axis=0)[key[0]]
