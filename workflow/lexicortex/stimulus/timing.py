"""From seconds of audio to rows of fMRI."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray, IntArray

LANCZOS_LOBES = 3


@dataclass(frozen=True)
class Timing:
    """Row ``i`` of a scan covers the audio from ``start + i * tr`` up to the next row."""

    tr: float
    start: float

    def positions(self, words: pd.DataFrame) -> FloatArray:
        """Each word's midpoint, in TRs since the start of row 0."""
        midpoints = (words.onset + words.offset).to_numpy() / 2
        # Rounded, so that a midpoint on a boundary is not put in the earlier TR by binary error.
        return np.round((midpoints - self.start) / self.tr, 9)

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
        """Sum the words' values at the centre of each TR, under a three-lobe Lanczos filter.

        Parameters
        ----------
        values : array of shape (n_words, n_dimensions)

        Returns
        -------
        array of shape (n_trs, n_dimensions)
        """
        positions, own_rows = self.positions(words), self.rows(words)
        resampled = np.zeros((n_trs, values.shape[1]))
        for step in range(-LANCZOS_LOBES, LANCZOS_LOBES + 1):
            rows = own_rows + step
            distance = rows + 0.5 - positions
            near = (rows >= 0) & (rows < n_trs) & (np.abs(distance) < LANCZOS_LOBES)
            weights = np.sinc(distance[near]) * np.sinc(distance[near] / LANCZOS_LOBES)
            np.add.at(resampled, rows[near], weights[:, None] * values[near])
        return resampled
