"""How often the group's tests pass a null, and its intervals cover a planted effect.

Each simulated group goes through the real cleaning, fits and tests. Its parcels are independent,
so each is a trial.
"""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

from fake_group import group_rows, write_group
from lexicortex import Study
from lexicortex.evaluation.fits import read_fit

PROTOCOLS = {"heldout_time": "a", "heldout_story": "abc", "story_folds": "abc"}


def trials(protocol, seeds, **design):
    rows = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as name:
            config = write_group(folder := Path(name), seed, stories=PROTOCOLS[protocol], **design)
            config |= {"protocols": protocol, "statistics": {"permutations": 0}}
            study, tested = Study(config, folder), group_rows(folder, config).drop("all")
            fits = (read_fit(folder / job.output, ["r"]) for job in study.plan().rules()["fit"])
            r = [np.mean([own["r"] for own in fit.splits], axis=0) for fit in fits]
            rows.append(tested.assign(plain=ttest_1samp(r, 0).pvalue))
    return pd.concat(rows)


DESIGNS = [
    {"n_subjects": 5, "memory": 0.5, "n_features": 5},
    {"n_subjects": 20, "memory": 0, "n_features": 1, "shared": 2},
    {"n_subjects": 20, "memory": 0.9, "n_features": 20, "noise_memory": 0.2},
]

if __name__ == "__main__":
    for protocol, design in product(PROTOCOLS, DESIGNS):
        null = trials(protocol, range(10, 14), n_parcels=400, cut=8, **design)
        planted = trials(protocol, range(14, 16), n_parcels=400, cut=8, effect=0.7, **design)
        truth = planted.value.mean()
        print(
            f"{protocol}, {design}: {(null.p < 0.05).mean():.1%} of null p-values are under 0.05, "
            f"and {(null.plain < 0.05).mean():.0%} by a t-test. A planted r of {truth:.2f} is "
            f"found in {(planted.p < 0.05).mean():.0%}, and covered in "
            f"{((planted.low <= truth) & (truth <= planted.high)).mean():.1%}.",
            flush=True,
        )
