"""How often each test passes on simulated noise, and how often it finds a planted signal."""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from nulls import chance_p, noisy_fit

PROTOCOLS, TRS, MEMORIES = ("heldout_story", "heldout_time"), (0.5, 1, 2), (0, 0.5, 0.8, 0.95)
FEATURES = [(1, 0), (20, 0.5), (20, 0.97)]


def passing(folder, seed, *study):
    fit = noisy_fit(folder, seed, *study, voxels=2000)
    return {"voxel": np.mean(fit.splits[0]["p"] < 0.05), "mean": np.mean(chance_p(fit, 500) < 0.05)}


def power(folder, seed, protocol, memory):
    """Beside a test that is told the r which 5% of these voxels would pass without their signal."""
    null, planted = (
        noisy_fit(folder, seed, protocol, 2, memory, FEATURES[1], voxels=2000, signal=signal)
        for signal in (0, 0.35)
    )
    chance, r = (np.mean([own["r"] for own in fit.splits], axis=0) for fit in (null, planted))
    return np.mean(planted.splits[0]["p"] < 0.05), np.mean(r > np.quantile(chance, 0.95))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        names = ["protocol", "tr", "memory", "features"]
        studies = list(product(PROTOCOLS, TRS, MEMORIES, FEATURES))
        rows = [
            dict(zip(names, study, strict=True)) | passing(Path(folder), 2 * n + again, *study)
            for (n, study), again in product(enumerate(studies), range(2))
        ]
        rates = 100 * pd.DataFrame(rows).groupby(names).mean()
        print("Percent of null p-values under 0.05, over three kinds of features:")
        print(rates.groupby(names[:3]).mean().unstack().round(1))
        print(rates.groupby(["protocol", "features"]).agg(["min", "max"]).round(1))
        print("Percent of voxels with a planted signal that pass:")
        for protocol, memory in product(PROTOCOLS, (0, 0.5, 0.9)):
            ours, exact = 100 * np.mean(
                [power(Path(folder), n, protocol, memory) for n in range(3)], 0
            )
            print(
                f"{protocol}, memory {memory}: {ours:.0f}, and {exact:.0f} if the null were known"
            )
