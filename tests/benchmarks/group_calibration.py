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


if __name__ == "__main__":
    for protocol, (n_subjects, memory, n_features) in product(
        PROTOCOLS, [(6, 0.5, 5), (24, 0, 1), (24, 0.8, 20)]
    ):
        design = {"n_subjects": n_subjects, "memory": memory, "n_features": n_features, "cut": 8}
        null = trials(protocol, range(4), n_parcels=400, **design)
        planted = trials(protocol, range(4, 8), n_parcels=400, effect=0.45, **design)
        truth = planted.value.mean()
        print(
            f"{protocol}, {design}: {(null.p < 0.05).mean():.1%} of null p-values are under 0.05, "
            f"and {(null.plain < 0.05).mean():.0%} by a t-test. A planted r of {truth:.2f} is "
            f"found in {(planted.p < 0.05).mean():.0%}, and covered in "
            f"{((planted.low <= truth) & (truth <= planted.high)).mean():.1%}.",
            flush=True,
        )
