"""1,000 permutations of 81,126 simulated voxels, beside a NumPy loop over the same ones."""

import numpy as np
from scipy.fft import dct

from lexicortex.arrays import column_blocks, unit_columns
from lexicortex.evaluation.fitting import TARGETS_PER_BLOCK
from lexicortex.statistics.frequencies import Frequencies
from lexicortex.statistics.permutation import flips, permutation_p, r_terms
from timing import fastest, report

N_TRS, N_VOXELS, N_PERMUTATIONS = 291, 81_126, 1000


def in_blocks(observed, predicted):
    """As in a fit."""
    frequencies, terms = Frequencies(N_TRS), np.empty_like(predicted)
    for block in column_blocks(N_VOXELS, TARGETS_PER_BLOCK):
        terms[:, block] = r_terms(
            *(unit_columns(own[:, block]).astype(np.float32) for own in (observed, predicted)),
            frequencies,
        )
    return permutation_p([terms], N_PERMUTATIONS)


def plain(observed, predicted):
    """It transforms and multiplies once, and stays in float32."""
    y, p = (
        dct(own - own.mean(0), axis=0, norm="ortho", workers=-1) for own in (observed, predicted)
    )
    terms, reached = y * p, np.zeros(N_VOXELS)
    true = terms.sum(axis=0)
    for flipped in flips(N_TRS, N_PERMUTATIONS):
        reached += (1 - 2 * flipped.astype("f4")) @ terms >= true
    return (1 + reached) / (1 + N_PERMUTATIONS)


if __name__ == "__main__":
    observed, noise = np.random.default_rng(0).standard_normal((2, N_TRS, N_VOXELS), "f4")
    predicted = 0.05 * observed + noise
    our_time, ours = fastest(lambda: in_blocks(observed, predicted), 3)
    peer_time, theirs = fastest(lambda: plain(observed, predicted))
    note = f"{np.mean(ours == theirs):.2%} of the p-values are equal."
    report("1,000 permutations of 81,126 voxels", our_time, peer_time, 5, note)
