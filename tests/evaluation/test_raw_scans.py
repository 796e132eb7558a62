"""Ordinary flaws of a user's scans and features, each with the score that is right for it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import fftconvolve

from fakes import prepared, run_job, shows_weights
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.models.mapping import Training
from own_study import N_TRS, STORIES

TIME = np.linspace(-1, 1, N_TRS)[:, None]
HELD_OUT = pytest.mark.parametrize("protocol", ["heldout_story", "heldout_time"])


@HELD_OUT
@pytest.mark.parametrize("shape", [TIME, TIME**2, np.exp(-2 * TIME), np.sin(4 * TIME)])
def test_drift_that_a_feature_shares_scores_zero(own, protocol, shape):
    features = {}
    for story in STORIES:
        np.save(story, 800 + 3 * shape + own.noise(200))
        features[story] = np.hstack([shape, shape + 0.3 * own.noise(1), own.noise(3)])
    assert abs(own.scores(features, protocol)["all", "r"]) < 0.03
    own.dataset["clean"] = {"detrend": False}
    assert own.scores(features, protocol)["all", "r"] > 0.25


@HELD_OUT
def test_the_features_lose_the_drift_that_the_scans_lose(own, protocol):
    drifting = {story: rate + 20 * TIME for story, rate in own.rate.items()}
    assert own.scores(drifting, protocol)["all", "r"] == pytest.approx(0.69, abs=0.03)


def test_public_and_simulated_responses_keep_their_values(own, tmp_path):
    own.dataset = {"source": "lebel-pcs", "subjects": "UTS01", "stories": "souls"}
    assert not own.study().settings.dataset.clean.detrend
    run = (TIME + own.noise()).astype(np.float32)
    responses = prepared(tmp_path, {"story": run})
    np.testing.assert_allclose(responses.series("story")[:, :], run - run.mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("direction", ["encoding", "decoding"])
@pytest.mark.parametrize("n_repeats", [1, 3])
@pytest.mark.parametrize("clean", [{}, {"standardize": True}, {"confounds": "*"}])
def test_cleaning_carries_nothing_of_the_test_block_into_training(own, clean, n_repeats, direction):
    own.dataset |= {"stories": "last", "responses": "run{repeat}.npy", "clean": clean}
    own.dataset |= {"confounds": "run{repeat}.txt"} if "confounds" in clean else {}
    runs = [900 + own.signal["last"] + (1 + n) * own.noise() for n in range(n_repeats)]
    for number in range(n_repeats):
        np.savetxt(f"run{number}.txt", own.noise(6))

    def learned(features):
        for number, run in enumerate(runs):
            np.save(f"run{number}", run)
        job = own.job({"last": features}, "heldout_time", direction)
        ridge = DelayedRidge([1, 2] if direction == "encoding" else [-1, -2], [10, 100, 1000])
        arrays = run_job(replace(job, training=Training(shows_weights(ridge)))).splits[1]
        return arrays["weights"], arrays.get("ev", 0), arrays["r"]

    features = np.hstack([own.rate["last"], own.noise(2)])
    *before, first = learned(features)
    for number, values in enumerate([features, *runs]):
        values[80:160] += (3 + number) * (TIME[:80] + own.noise(values.shape[1])[:80])
    *after, second = learned(features)
    assert np.abs(first - second).max() > 0.2
    for ours, expected in zip(after, before, strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-5)


@HELD_OUT
@pytest.mark.parametrize("voxels", [slice(None), slice(20)])
def test_zeroed_volumes_cost_next_to_nothing(own, protocol, voxels):
    for story in STORIES:
        np.save(story, 800 + np.load(f"{story}.npy"))
    whole = own.scores(protocol=protocol)["all", "r"]
    for story in STORIES:
        run = np.load(f"{story}.npy")
        run[[0, 100, 101], voxels] = 0
        np.save(story, run)
    assert own.problems() == ""
    assert own.scores(protocol=protocol)["all", "r"] == pytest.approx(whole, abs=0.02)


@pytest.mark.parametrize("detrend", [True, False])
@pytest.mark.parametrize("floor", [0, 1e-5, 1e-3])
def test_a_column_that_barely_moves_in_training_does_no_harm(own, detrend, floor):
    own.dataset["clean"] = {"detrend": detrend}
    events = np.eye(N_TRS)[:, [30, 120, 200]]
    smooth = fftconvolve(events, np.hanning(7)[:, None], axes=0)[:N_TRS] + floor * own.noise(3)
    scores = own.scores({s: np.hstack([own.rate[s], smooth]) for s in STORIES}, "heldout_time")
    assert scores["all", "r"] > 0.64
    assert scores["all", "r2"] > 0.39


@pytest.mark.parametrize("detrend", [True, False])
@pytest.mark.parametrize("direction", ["encoding", "decoding"])
def test_position_explains_about_nothing_of_a_held_out_block(own, detrend, direction):
    own.dataset["clean"] = {"detrend": detrend}
    r2 = own.scores("position", "heldout_time", direction)["all", "r2"]
    # A decoder's smooth targets vary little within a block, which R² divides by.
    assert (-0.1 if direction == "encoding" else -100) < r2 < 0.02


@HELD_OUT
@pytest.mark.parametrize(("n_repeats", "most"), [(2, 0.6), (10, 0.27)])
def test_a_perfect_model_reaches_the_ceiling_of_high_ev_voxels(own, protocol, n_repeats, most):
    amplitude = own.rng.uniform(0, most, 3000)
    for story in STORIES[:2]:
        np.save(story, amplitude * own.signal[story] + 0.01 * own.noise(3000))
    np.save("last", [amplitude * own.signal["last"] + own.noise(3000) for _ in range(n_repeats)])
    scores = own.scores(protocol=protocol)["high_ev"]
    # With only 150 noisy TRs to learn from, heldout_time's model falls short of perfect.
    lowest = 0.95 if protocol == "heldout_story" else 0.85
    assert lowest < scores["r2_norm"] < 1.05
    assert lowest < scores["r_norm"] < 1.05


def test_a_decoder_leaves_out_voxels_that_are_nan_in_the_test_story(own):
    run = np.load("last.npy")
    run[7, :25] = np.nan
    np.save("last", run)
    fit = own.fit(direction="decoding")
    for story in STORIES:
        np.save(story, np.load(f"{story}.npy")[:, 25:])
    assert fit.splits[0]["voxels"].sum() == 15
    assert fit.splits[0]["r2"] == pytest.approx(own.fit(direction="decoding").splits[0]["r2"])
    assert fit.splits[0]["r2"] > 0.85
