"""Ridge at the paper's size, beside himalaya at its best settings."""

from itertools import product

import numpy as np
from himalaya.kernel_ridge import KernelRidgeCV

from ridge_race import race

if __name__ == "__main__":
    settings = product(["numpy", "torch"], [250, 500, 1000, 4000], [1, 5, 20])
    race(
        KernelRidgeCV,
        list(settings),
        n_trs=291,
        alphas=np.logspace(1, 20, 20),
        folds=3,
        tuning_targets=81_126,
        repeats=5,
        goal=5,
    )
