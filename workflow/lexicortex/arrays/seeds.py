"""Random numbers that depend on what they are for, and not on the order of the jobs."""

import hashlib

import numpy as np


def named_generator(seed: int, *names: str) -> np.random.Generator:
    """A stream that is the same for the same seed and names, and independent for any others."""
    digest = hashlib.sha256("\0".join(names).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest)])
