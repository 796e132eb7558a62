"""Ridge on 25 stories, beside himalaya. This takes a quarter of an hour on two cores."""

import numpy as np
from himalaya.ridge import RidgeCV

from ridge_race import race

if __name__ == "__main__":
    settings = [("numpy", 4000, 1), ("numpy", 1000, 13), ("torch", 4000, 1), ("torch", 1000, 13)]
    race(
        RidgeCV,
        settings,
        n_trs=9103,
        alphas=np.logspace(1, 7, 13),
        folds=5,
        tuning_targets=4000,
        repeats=1,
        goal=3,
    )
