"""Overlapping windows of consecutive TRs, and batches of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from lexicortex.arrays import IntArray, Rows


def sliding_windows(rows: Rows, length: int, stride: int) -> list[IntArray]:
    """Cover the chosen rows with windows that cross no gap and no end of a run.

    Each stretch of consecutive rows gets a last window that ends with it, so that no row goes
    without a prediction. A stretch shorter than ``length`` is one shorter window.

    Returns
    -------
    list of arrays of positions among the chosen rows
    """
    breaks = (np.diff(rows.index) != 1) | (np.diff(rows.runs[rows.index]) != 0)
    windows: list[IntArray] = []
    for stretch in np.split(np.arange(len(rows.index)), np.flatnonzero(breaks) + 1):
        last = max(len(stretch) - length, 0)
        windows += [stretch[start : start + length] for start in [*range(0, last, stride), last]]
    return windows


def batches(
    windows: Sequence[IntArray], size: int, rng: np.random.Generator | None = None
) -> Iterator[list[IntArray]]:
    """Deal out the windows, shuffled if there is a generator.

    A batch holds one array of shape (n_windows, length) for each length that occurs in it.
    """
    order = np.arange(len(windows)) if rng is None else rng.permutation(len(windows))
    for start in range(0, len(windows), size):
        dealt = [windows[number] for number in order[start : start + size]]
        lengths = sorted({len(window) for window in dealt})
        yield [np.stack([window for window in dealt if len(window) == n]) for n in lengths]
