"""Smooth bumps at 1, 2, 4, ... TRs from the start of a run, and at even shares of it."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.features.feature_set import Control

N_BUMPS = 8


class Position(Control):
    name = "position"
    follows_onset = False

    def at(self, run: Run, n_trs: int) -> FloatArray:
        rows, centres = np.arange(n_trs)[:, None], np.arange(N_BUMPS)
        distances = [np.log2(rows + 1) - centres, (N_BUMPS - 1) * rows / n_trs - centres]
        return np.exp(-(np.hstack(distances) ** 2)).astype(np.float32)
