"""From seconds of audio to rows of fMRI."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.arrays.resampling import LANCZOS_LOBES, lanczos

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Timing:
    """Row ``i`` of a scan covers the audio from ``start + i * tr`` up to the next row."""

    tr: float
    start: float

    def positions(self, words: pd.DataFrame) -> FloatArray:
        """Each word's midpoint, in TRs since the start of row 0."""
        return self.in_trs(midpoints(words))

    def in_trs(self, seconds: FloatArray) -> FloatArray:
        # Rounded, so that a time on a boundary is not put in the earlier TR by binary error.
        return np.round((seconds - self.start) / self.tr, 9)

    def rows(self, words: pd.DataFrame) -> IntArray:
        """The row that holds each word's midpoint. It is negative before the scan."""
        return np.floor(self.positions(words)).astype(int)

    def bin(self, words: pd.DataFrame) -> list[list[str]]:
        """The words of each row, from row 0 to the last row that has any."""
        rows = self.rows(words)
        bins: list[list[str]] = [[] for _ in range(rows.max() + 1)]
        for word, row in zip(words.word, rows, strict=True):
            if row >= 0:
                bins[row].append(word)
        return bins

    def resample(self, words: pd.DataFrame, values: FloatArray, n_trs: int) -> FloatArray:
        """`resample` the words' values under the Lanczos filter."""
        return resample(self.positions(words), values, n_trs)


def midpoints(words: pd.DataFrame) -> FloatArray:
    return (words.onset + words.offset).to_numpy() / 2


def resample(
    positions: FloatArray, values: FloatArray, n_trs: int, method: str = "lanczos"
) -> FloatArray:
    """Give each TR the ``sum`` or ``mean`` of its own words, or the ``lanczos`` sum at its centre.

    Parameters
    ----------
    positions : array of shape (n_words,), in TRs since the start of row 0
    values : array of shape (n_words, n_dimensions)

    Returns
    -------
    array of shape (n_trs, n_dimensions)
    """
    from scipy.sparse import csr_array  # slow to import, and planning a study does without

    radius = LANCZOS_LOBES if method == "lanczos" else 0
    rows = np.floor(positions).astype(int)[:, None] + np.arange(-radius, radius + 1)
    distance = rows + 0.5 - positions[:, None]
    near = (rows >= 0) & (rows < n_trs) & (np.abs(distance) < LANCZOS_LOBES)
    rows, distance, words = rows[near], distance[near], np.nonzero(near)[0]
    weights = lanczos(distance) if radius else np.ones(len(rows))
    if method == "mean":
        weights /= np.bincount(rows)[rows]
    return csr_array((weights, (rows, words)), shape=(n_trs, len(positions))) @ values
