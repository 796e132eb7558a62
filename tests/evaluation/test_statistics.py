"""Calibration, on simulated responses that are correlated in time and across voxels."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct, idct
from scipy.stats import false_discovery_control, pearsonr, zscore
from sklearn.metrics import r2_score

from fakes import fit_arrays, labelled, lagged, smooth
from lexicortex.arrays import unit_columns
from lexicortex.datasets.cleaning import drift_terms, residual, span
from lexicortex.evaluation.fits import Fit
from lexicortex.evaluation.identification import identification_scores, segment_similarity
from lexicortex.evaluation.scores import mean_scores
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.hardware.needs import Needs, with_permutations
from lexicortex.models.banded_ridge import BandedRidge
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.statistics.bootstrap import score_errors
from lexicortex.statistics.contrasts import contrast_scores
from lexicortex.statistics.frequencies import Frequencies
from lexicortex.statistics.partition import of_model
from lexicortex.statistics.permutation import false_discovery_q, flips, permutation_p, r_terms
from nulls import chance_p, noisy_fit

ALPHAS, DELAYS, N_TRS = np.logspace(1, 5, 5), [1, 2, 3, 4], 291
N_BRAINS, N_VOXELS = 100, 8
RIDGE = DelayedRidge(DELAYS, ALPHAS)


def brains(rng, n_trs):
    """Independent brains side by side. Within each, voxels correlate at 0.5."""
    common = np.repeat(smooth(rng, n_trs, N_BRAINS), N_VOXELS, axis=1)
    return (common + smooth(rng, n_trs, N_BRAINS * N_VOXELS)) / np.sqrt(2)


def each_brain(fit):
    for brain, voxels in enumerate(np.arange(N_BRAINS * N_VOXELS).reshape(N_BRAINS, -1)):
        kept = ("r", "r2", "r_errors", "r2_errors")
        splits = [{key: split[key][..., voxels] for key in kept} for split in fit.splits]
        yield replace(fit, labels=fit.labels | {"subject": str(brain)}, splits=splits)


@pytest.mark.parametrize("protocol", ["heldout_story", "heldout_time"])
def test_a_null_gives_the_stated_error_rates(tmp_path, protocol):
    p, scores, paired = [], [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        brain, fits = {story: brains(rng, N_TRS) for story in ("train", "test")}, []
        for kind in ("ie", "hs"):
            features = {story: smooth(rng, N_TRS, 20, memory=0.7) for story in brain}
            fit = fit_arrays(tmp_path, [features], brain, RIDGE, protocol, representation=kind)
            p.append(fit.splits[0]["p"])
            fits += each_brain(fit)
        scores.append(mean_scores(fits, 0.1).query("metric == 'r'"))
        paired.append(contrast_scores(scores[-1]).query("contrast == 'representation'").p)
    r = pd.concat(scores)
    rates = np.mean(np.array(p) < 0.05), np.mean(np.array(paired) < 0.05)
    covered = ((r.low <= 0) & (r.high >= 0)).mean()
    print(f"{protocol}: voxels {rates[0]:.1%}, paired {rates[1]:.1%}, coverage {covered:.1%}")
    assert 0.03 <= rates[0] <= 0.07
    assert 0.015 <= rates[1] <= 0.08
    assert covered >= 0.92
    assert np.min(p) >= 1 / 1001


@pytest.mark.parametrize("protocol", ["heldout_story", "heldout_time"])
@pytest.mark.parametrize(("tr", "memory"), [(2, 0), (2, 0.95), (0.5, 0.95)])
def test_tests_hold_their_level_however_slow_the_noise(tmp_path, protocol, tr, memory):
    fits = [noisy_fit(tmp_path, n, protocol, tr, memory, (8, 0.97), voxels=1000) for n in range(3)]
    assert 0.03 <= np.mean([fit.splits[0]["p"] < 0.05 for fit in fits]) <= 0.065
    assert 0.03 <= np.mean([chance_p(fit, 600) < 0.05 for fit in fits]) <= 0.065


def test_a_decoders_tests_hold_their_level_on_slow_noise(tmp_path):
    study = "heldout_story", 2, 0.9, (4, 0.97)
    fits = (
        noisy_fit(tmp_path, n, *study, voxels=4, direction="decoding", subject=str(n))
        for n in range(150)
    )
    scores = mean_scores(fits, 0.1).set_index("metric")
    for metric, chance in {"r": 0, "cosine": 0, "rank_accuracy": 0.5}.items():
        assert scores.loc[metric].eval(f"low <= {chance} <= high").mean() >= 0.91


def test_no_interval_passes_what_its_score_can_be():
    errors = np.resize([0.2, -0.2], (8, 1))
    split = {"r": np.full(1, 0.9), "r2": np.full(1, 0.8), "r_errors": errors, "r2_errors": errors}
    scores = mean_scores([Fit(labelled(), True, [split])], 0.1)
    r, r2 = scores.itertuples()
    assert -1 < r.low < 0.9 < r.high < 1
    assert r2.low < 0.8 < r2.high == 1
    assert contrast_scores(scores).high.tolist() == [r.high]


def test_intervals_cover_a_true_score_above_zero(tmp_path):
    """The truth is what each fitted mapping scores on a test story thirty times as long."""
    rng, covered = np.random.default_rng(0), []
    weights = 0.15 * np.repeat(rng.standard_normal((20, N_BRAINS)), N_VOXELS, axis=1)

    def story(n_trs):
        features = smooth(rng, n_trs, 20, memory=0.7)
        return features, lagged(features, [2]) @ weights + brains(rng, n_trs)

    def scores(test):
        features, brain = ({"train": a, "test": b} for a, b in zip(train, test, strict=True))
        fit = fit_arrays(tmp_path, [features], brain, RIDGE, permutations=0)
        return mean_scores(each_brain(fit), 0.1)

    train = story(N_TRS)
    truth = scores(story(30 * N_TRS))
    assert truth.query("metric == 'r'").value.mean() > 0.3
    for _ in range(6):
        own = scores(story(N_TRS))
        covered.append((own.low <= truth.value) & (truth.value <= own.high))
    rates = pd.concat(covered, axis=1).mean(axis=1).groupby(truth.metric).mean()
    print(rates.to_dict())
    assert rates.between(0.92, 0.985).all()


def test_planted_unique_and_shared_variances_are_recovered(tmp_path):
    rng = np.random.default_rng(0)
    planted = {"word_rate": 0.05, "unique_ie": 0.1, "unique_hs": 0.25, "shared": 0.15}
    weights = {part: zscore(rng.standard_normal((4, 40)), ddof=0) / 2 for part in planted}
    bands, brain = {"ie": {}, "hs": {}, "rate": {}}, {}
    for story in ("a", "b", "test"):
        parts = {part: rng.standard_normal((1500, 4)) for part in planted}
        signal = sum(parts[p] @ weights[p] * np.sqrt(share) for p, share in planted.items())
        brain[story] = lagged(signal, [2]) + np.sqrt(0.45) * brains(rng, 1500)[:, ::20]
        bands["rate"][story] = parts["word_rate"]
        for kind in ("ie", "hs"):
            idle = rng.standard_normal((1500, 10))
            bands[kind][story] = np.hstack([parts[f"unique_{kind}"], parts["shared"], idle])
    fits = [
        fit_arrays(
            tmp_path,
            [bands[band] for band in kind.split("_")],
            brain,
            BandedRidge(None, DELAYS, ALPHAS, 8),
            **(
                {"model": "word_rate", "representation": "control", "control": "word_rate"}
                if kind == "rate"
                else {"representation": kind}
            ),
        )
        for kind in ("rate", "ie_rate", "hs_rate", "ie_hs_rate")
    ]
    parts = of_model("m", FeatureLabels("word_rate", "control"))
    found = contrast_scores(mean_scores(fits, 0.1), (), [parts]).set_index("representation")
    print(found.value.to_dict())
    assert found.value.to_dict() == pytest.approx(planted, abs=0.025)
    assert (found.q < 0.01).all()


def test_permutations_equal_a_plain_loop():
    rng = np.random.default_rng(0)
    observed = smooth(rng, 53, 30)
    predicted = 0.2 * observed + smooth(rng, 53, 30)
    predicted[:, 0] = 3
    cosines = dct(predicted[:, 1:], axis=0)
    null = [
        pearsonr(observed[:, 1:], idct(np.where(own[:, None], -cosines, cosines), axis=0)).statistic
        for own in flips(53, 200)
    ]
    reached = (null >= pearsonr(observed[:, 1:], predicted[:, 1:]).statistic - 1e-12).sum(axis=0)
    p = permutation_p([r_terms(*map(unit_columns, (observed, predicted)), Frequencies(53))], 200)
    np.testing.assert_allclose(p, [1, *((1 + reached) / 201)])


def test_the_most_permutations_take_the_memory_that_is_reserved_for_them():
    observed, predicted = smooth(np.random.default_rng(0), 600, 2, 20).swapaxes(0, 1)
    frequencies = Frequencies(600)
    tracemalloc.start()
    side = r_terms(*map(unit_columns, (observed, predicted + observed)), frequencies)
    p = permutation_p([side] * 3, 100_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak / 1e6 < 10 + with_permutations(Needs(0, 0), 100_000, 20).mem_mb < 60
    assert p.max() == 1 / 100_001


@given(st.sampled_from([24, 97, 1501]), st.sampled_from([0.5, 2]))
def test_frequencies_keep_every_product_and_set_drift_apart(n_trs, tr):
    drift = drift_terms(n_trs, tr, 128)
    series = residual(smooth(np.random.default_rng(0), n_trs, 3), span(drift))
    weights = Frequencies(n_trs, drift)(series)
    np.testing.assert_allclose(weights.T @ weights, series.T @ series, atol=1e-8)
    assert np.abs(weights[: drift.shape[1] - 2]).max() < 0.2


@given(st.integers(24, 99), st.sampled_from([1e-18, 1, 1e6]))
def test_errors_equal_leaving_each_group_of_frequencies_out(n_trs, scale):
    rng, n_groups = np.random.default_rng(n_trs), min(n_trs // 2, 32)
    observed = 5 + smooth(rng, n_trs, 3)
    predicted = scale * (observed + smooth(rng, n_trs, 3))
    r, r2 = [], []
    for group in range(n_groups):
        kept = (np.arange(n_trs) % n_groups != group)[:, None]
        y, p = (idct(kept * dct(own, axis=0), axis=0) for own in (observed, predicted))
        r.append(pearsonr(y, p).statistic)
        r2.append(r2_score(y, p, multioutput="raw_values"))
    for ours, plain in zip(
        score_errors(observed, predicted, Frequencies(n_trs)), (r, r2), strict=True
    ):
        expected = (np.mean(plain, axis=0) - plain) * (1 - 1 / n_groups) ** 0.5
        np.testing.assert_allclose(ours, expected, 1e-6, 1e-12)


@given(st.lists(st.floats(0.001, 1), min_size=1, max_size=30))
def test_false_discovery_equals_scipys_and_skips_nan(p):
    q = false_discovery_q(np.array([np.nan, *p]))
    np.testing.assert_allclose(q, [np.nan, *np.atleast_1d(false_discovery_control(p))])


def test_identification_finds_planted_segments_and_is_at_chance_without_any():
    rng = np.random.default_rng(0)
    true = 3 + smooth(rng, 2005, 6)

    def means(decoded):
        scores = identification_scores(segment_similarity(true, decoded, 10))
        return {name: values.mean() for name, values in scores.items()}

    assert means(true + 0.5 * smooth(rng, 2005, 6)) == {"rank_accuracy": 1, "top1": 1, "top5": 1}
    chance = {"rank_accuracy": 0.5, "top1": 1 / 200, "top5": 5 / 200}
    assert means(smooth(rng, 2005, 6)) == pytest.approx(chance, abs=0.05)
    assert means(np.zeros_like(true)) == {"rank_accuracy": 0.5, "top1": 0, "top5": 0}
