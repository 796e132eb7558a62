"""Normal noise, which like any feature is the same in every repeat and for every subject."""

from dataclasses import dataclass

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.arrays.seeds import named_generator
from lexicortex.datasets.run import Run
from lexicortex.features.feature_set import Control


@dataclass(frozen=True)
class RandomFeatures(Control):
    name = "random"
    follows_onset, rivals_decoders = False, True

    seed: int = 0

    def at(self, run: Run, n_trs: int) -> FloatArray:
        rng = named_generator(self.seed, "random", run.story)
        return rng.standard_normal((n_trs, self.width()), dtype=np.float32)

    def width(self) -> int:
        return 768
