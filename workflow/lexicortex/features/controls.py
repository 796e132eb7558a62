"""Feature sets that a language model should beat."""

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray
from lexicortex.seeds import named_generator
from lexicortex.stimulus.timing import Timing

RANDOM_DIMENSIONS = 768


def random_features(story: str, n_trs: int, seed: int = 0) -> FloatArray:
    """Normal noise of shape (n_trs, 768), which like any feature is the same in every repeat."""
    rng = named_generator(seed, "random", story)
    return rng.standard_normal((n_trs, RANDOM_DIMENSIONS), dtype=np.float32)


def word_rate(words: pd.DataFrame, timing: Timing, n_trs: int) -> FloatArray:
    """The number of words in each TR, Lanczos-filtered, in the shape (n_trs, 1)."""
    return timing.resample(words, np.ones((len(words), 1)), n_trs).astype(np.float32)
