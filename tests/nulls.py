"""Simulated studies with slow noise, through the real cleaning, fits and tests."""

import math

import numpy as np

from fakes import fit_arrays, lagged, smooth
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.statistics.bootstrap import Estimate

SECONDS = 480


def noisy_fit(folder, seed, protocol, tr, memory, features, *, voxels, signal=0, **labels):
    """``features`` are their number and their autocorrelation. ``signal`` is in noise's units."""
    rng, n_trs = np.random.default_rng(seed), round(SECONDS / tr)
    delays = sorted({round(seconds / tr) for seconds in range(2, 9)})
    stories = ("a", "b", "test") if protocol == "heldout_story" else ("test",)
    weights = rng.standard_normal((features[0], voxels))
    weights *= signal / np.linalg.norm(weights, axis=0)
    band = {story: smooth(rng, n_trs, features[0], memory=features[1]) for story in stories}
    brain = {
        story: lagged(own, [round(4 / tr)]) @ weights + smooth(rng, n_trs, voxels, memory=memory)
        for story, own in band.items()
    }
    return fit_arrays(
        folder,
        [band],
        brain,
        DelayedRidge(delays, np.logspace(1, 7, 13)),
        protocol,
        scan={"tr": tr, "cutoff": 128},
        gap=math.ceil(16 / tr),
        **labels,
    )


def chance_p(fit, n_voxels):
    """The p-value that `tests.tsv` would give each of the first voxels, were it a brain."""
    share = PROTOCOLS[fit.labels["protocol"]].dependence(len(fit.splits)) ** 0.5 / len(fit.splits)
    r = np.mean([split["r"] for split in fit.splits], axis=0)
    errors = share * np.vstack([split["r_errors"] for split in fit.splits], dtype=float)
    return np.array([Estimate(r[v], errors[:, v]).test(-1, 1)["p"] for v in range(n_voxels)])
