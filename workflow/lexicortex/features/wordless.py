"""Controls that know nothing of the words."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.seeds import named_generator

RANDOM_DIMENSIONS = 768
N_BUMPS = 8


def random_features(story: str, n_trs: int, seed: int = 0) -> FloatArray:
    """Normal noise of shape (n_trs, 768), which like any feature is the same in every repeat."""
    rng = named_generator(seed, "random", story)
    return rng.standard_normal((n_trs, RANDOM_DIMENSIONS), dtype=np.float32)


def position(n_trs: int) -> FloatArray:
    """Smooth bumps at 1, 2, 4, ... TRs from the start, and at even shares of the whole story."""
    rows, centres = np.arange(n_trs)[:, None], np.arange(N_BUMPS)
    distances = [np.log2(rows + 1) - centres, (N_BUMPS - 1) * rows / n_trs - centres]
    return np.exp(-(np.hstack(distances) ** 2)).astype(np.float32)
