"""A model's features, rolled round by half the story."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.features.feature_set import ModelControl


class Shifted(ModelControl):
    name = "shifted"
    rivals_decoders = True

    def at(self, run: Run, n_trs: int) -> FloatArray:
        return np.roll(self.source.at(run, n_trs), n_trs // 2, axis=0)
