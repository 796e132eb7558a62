"""Calibration, on simulated responses that are correlated in time and across voxels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.stats import false_discovery_control, pearsonr, zscore
from sklearn.metrics import r2_score

from fakes import fit_arrays, lagged
from lexicortex.evaluation.bootstrap import block_errors
from lexicortex.evaluation.contrasts import contrast_scores
from lexicortex.evaluation.identification import identification_scores, segment_similarity
from lexicortex.evaluation.permutation import Side, false_discovery_q, permutation_p, shuffles
from lexicortex.evaluation.scores import mean_scores
from lexicortex.models.banded_ridge import BandedRidge
from lexicortex.models.delayed_ridge import DelayedRidge

ALPHAS, DELAYS, N_TRS = np.logspace(1, 5, 5), [1, 2, 3, 4], 291
N_BRAINS, N_VOXELS = 100, 8


def smooth(rng, *shape, memory=0.5):
    noise = rng.standard_normal((shape[0] + 20, *shape[1:]))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[20:]


def brains(rng, n_trs):
    """Independent brains side by side. Within each, voxels correlate at 0.5."""
    common = np.repeat(smooth(rng, n_trs, N_BRAINS), N_VOXELS, axis=1)
    return (common + smooth(rng, n_trs, N_BRAINS * N_VOXELS)) / np.sqrt(2)


def each_brain(fit):
    for brain, voxels in enumerate(np.arange(N_BRAINS * N_VOXELS).reshape(N_BRAINS, -1)):
        kept = ("r", "r2", "r_errors", "r2_errors")
        splits = [{key: split[key][..., voxels] for key in kept} for split in fit.splits]
        yield replace(fit, labels=fit.labels | {"subject": str(brain)}, splits=splits)


def ridge(_):
    return DelayedRidge(DELAYS, ALPHAS)


@pytest.mark.parametrize("protocol", ["heldout_story", "heldout_time"])
def test_a_null_gives_the_stated_error_rates(tmp_path, protocol):
    p, scores, paired = [], [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        brain, fits = {story: brains(rng, N_TRS) for story in ("train", "test")}, []
        for kind in ("ie", "hs"):
            features = {story: smooth(rng, N_TRS, 20, memory=0.7) for story in brain}
            fit = fit_arrays(tmp_path, [features], brain, ridge, protocol, representation=kind)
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


def test_intervals_cover_a_true_score_above_zero(tmp_path):
    """The truth is what each fitted mapping scores on a test story thirty times as long."""
    rng, covered = np.random.default_rng(0), []
    weights = 0.15 * np.repeat(rng.standard_normal((20, N_BRAINS)), N_VOXELS, axis=1)

    def story(n_trs):
        features = smooth(rng, n_trs, 20, memory=0.7)
        return features, lagged(features, [2]) @ weights + brains(rng, n_trs)

    def scores(test):
        features, brain = ({"train": a, "test": b} for a, b in zip(train, test, strict=True))
        fit = fit_arrays(tmp_path, [features], brain, ridge, permutations=0)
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
            lambda widths: BandedRidge(widths, DELAYS, ALPHAS, 8),
            mapping="banded_ridge",
            **(
                {"model": "word_rate", "representation": "control"}
                if kind == "rate"
                else {"representation": kind}
            ),
        )
        for kind in ("rate", "ie_rate", "hs_rate", "ie_hs_rate")
    ]
    found = contrast_scores(mean_scores(fits, 0.1)).set_index("representation")
    print(found.value.to_dict())
    assert found.value.to_dict() == pytest.approx(planted, abs=0.025)
    assert (found.q < 0.01).all()


def test_permutations_equal_a_plain_loop():
    rng = np.random.default_rng(0)
    observed = smooth(rng, 53, 30)
    predicted = 0.2 * observed + smooth(rng, 53, 30)
    predicted[:, 0] = 3
    null = [
        pearsonr(
            observed[:, 1:], predicted[[*np.arange(50).reshape(5, 10)[order].flat, 50, 51, 52], 1:]
        ).statistic
        for order in shuffles(5, 200, split=0)
    ]
    reached = (null >= pearsonr(observed[:, 1:], predicted[:, 1:]).statistic - 1e-12).sum(axis=0)
    p = permutation_p([Side(observed, predicted, 5)], 200)
    np.testing.assert_allclose(p, [1, *((1 + reached) / 201)])


@given(st.integers(3, 9), st.sampled_from([1e-18, 1, 1e6]))
def test_block_errors_equal_leaving_each_block_out(n_blocks, scale):
    rng = np.random.default_rng(n_blocks)
    observed = 5 + smooth(rng, 7 * n_blocks, 3)
    predicted = scale * (observed + smooth(rng, 7 * n_blocks, 3))
    rest = [np.arange(7 * n_blocks) // 7 != block for block in range(n_blocks)]
    r = np.array([pearsonr(observed[rows], predicted[rows]).statistic for rows in rest])
    r2 = np.array([r2_score(observed[k], predicted[k], multioutput="raw_values") for k in rest])
    for ours, plain in zip(block_errors(observed, predicted, n_blocks), (r, r2), strict=True):
        np.testing.assert_allclose(ours, (plain.mean(0) - plain) * (1 - 1 / n_blocks) ** 0.5, 1e-6)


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
