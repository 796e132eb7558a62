"""1,000 block permutations of 81,126 simulated voxels, beside a NumPy loop over the same ones."""

import numpy as np
from scipy.stats import zscore

from lexicortex.evaluation.permutation import Side, permutation_p, shuffles
from timing import fastest, report

N_BLOCKS, LENGTH, N_VOXELS, N_PERMUTATIONS = 29, 10, 81_126, 1000


def plain(observed, predicted):
    """It z-scores once, and stays in float32."""
    observed, predicted = zscore(observed), zscore(predicted)
    blocks = np.arange(len(observed)).reshape(N_BLOCKS, LENGTH)
    true, reached = np.einsum("tv,tv->v", observed, predicted), np.zeros(N_VOXELS)
    for order in shuffles(N_BLOCKS, N_PERMUTATIONS, split=0):
        reached += np.einsum("tv,tv->v", observed, predicted[blocks[order].ravel()]) >= true
    return (1 + reached) / (1 + N_PERMUTATIONS)


if __name__ == "__main__":
    observed, noise = np.random.default_rng(0).standard_normal(
        (2, N_BLOCKS * LENGTH, N_VOXELS), "f4"
    )
    predicted = 0.05 * observed + noise
    side = Side(observed, predicted, N_BLOCKS)
    our_time, ours = fastest(lambda: permutation_p([side], N_PERMUTATIONS), 3)
    peer_time, theirs = fastest(lambda: plain(observed, predicted))
    note = f"{np.mean(ours == theirs):.2%} of the p-values are equal."
    report("1,000 permutations of 81,126 voxels", our_time, peer_time, 5, note)
