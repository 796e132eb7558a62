from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fakes import fit_arrays, smooth
from lexicortex.evaluation.regions import region_scores
from lexicortex.evaluation.scores import mean_scores
from lexicortex.models.delayed_ridge import DelayedRidge


@pytest.mark.parametrize("protocol", ["heldout_time", "heldout_story"])
def test_a_region_scores_as_a_brain_of_its_voxels_alone_would(tmp_path, protocol):
    rng = np.random.default_rng(0)
    features = {story: smooth(rng, 120, 3) for story in ("train", "test")}
    weights = rng.normal(size=(3, 30)) * np.linspace(0, 1, 30)
    brain = {
        s: own @ weights + rng.normal(size=(4 if s == "test" else 1, 120, 30))
        for s, own in features.items()
    }
    brain["test"][..., 21] = np.nan
    fit = fit_arrays(tmp_path, [features], brain, DelayedRidge([0]), protocol)
    regions = {"quiet": np.arange(2), "wide": np.arange(3, 30, 2), "dead": np.array([21])}
    found = region_scores([fit], regions, 0.1).set_index(["region", "voxels", "metric"])
    for name, columns in regions.items():
        splits = [
            {k: a[..., columns] for k, a in own.items() if a.shape[-1:] == (30,)}
            for own in fit.splits
        ]
        expected = mean_scores([replace(fit, splits=splits)], 0.1).set_index(["voxels", "metric"])
        shown = ["value", "n", "n_left_out", "sd", "n_seeds"]
        pd.testing.assert_frame_equal(found.loc[name][shown], expected[shown], atol=1e-6)
