"""Times for the words that an aligner gave none."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.stimulus.labels import BRIEFEST


def without_reversals(times: FloatArray) -> FloatArray:
    """A word that ends before it starts keeps its onset, if that lies between its neighbours'.

    ``times`` has an onset and an offset in each row, or NaN.
    """
    onsets, is_reversed = times[:, 0], times[:, 1] < times[:, 0]
    fits = ~((onsets < np.r_[-np.inf, onsets[:-1]]) | (onsets > np.r_[onsets[1:], np.inf]))
    return np.where(is_reversed[:, None], np.where(fits, onsets, np.nan)[:, None], times)


def place_between(times: FloatArray) -> FloatArray:
    """Words without times share the time between their neighbours evenly.

    Those before the first time, or after the last, lie next to it.
    """
    n_words, edges = len(times), times.ravel()
    # On this scale, a word's onset and the offset before it are one moment.
    places, known = (np.arange(2 * n_words) + 1) // 2, np.flatnonzero(~np.isnan(edges))
    first, last = edges[known[[0, -1]]]
    start = max(first - BRIEFEST * places[known[0]], min(first, 0))
    anchors = np.r_[start, edges[known], last + BRIEFEST * (n_words - places[known[-1]])]
    spots = np.r_[0, places[known], n_words]
    before = np.searchsorted(known, np.arange(2 * n_words))
    share = (places - spots[before]) / np.maximum(spots[before + 1] - spots[before], 1)
    between = anchors[before] + share * np.maximum(anchors[before + 1] - anchors[before], 0)
    placed = np.where(np.isnan(edges), between, edges).reshape(-1, 2)
    return np.column_stack([placed.min(axis=1), placed[:, 1]])
