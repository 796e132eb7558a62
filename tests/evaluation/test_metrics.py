import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance
from scipy.stats import pearsonr, zscore
from sklearn.metrics import r2_score

from lexicortex.evaluation.metrics import correlate, cosine, normalize_r, r_squared
from lexicortex.evaluation.reliability import (
    explainable_variance,
    spearman_brown,
    split_half_reliability,
    variance_ratio,
)


@given(seed=st.integers(0, 1000), power=st.integers(-25, 5))
def test_metrics_equal_scipy_and_scikit_learn_at_any_scale(seed, power):
    observed, noise = np.random.default_rng(seed).standard_normal((2, 20, 4), dtype=np.float32)
    predicted = (observed + noise) * np.float32(10.0**power)
    a, b = observed.astype(float), predicted.astype(float)
    np.testing.assert_allclose(correlate(observed, predicted), pearsonr(a, b).statistic)
    expected = r2_score(a, b, multioutput="raw_values")
    np.testing.assert_allclose(r_squared(observed, predicted), expected, atol=1e-12)
    expected = [1 - distance.cosine(x, y) for x, y in zip(a, b, strict=True)]
    np.testing.assert_allclose(cosine(observed, predicted), expected, atol=1e-12)


def test_a_constant_prediction_scores_zero_and_a_constant_target_is_left_out():
    varied, constant = np.arange(7.0)[:, None], np.full((7, 1), 0.1)
    assert correlate(varied, constant) == 0
    assert np.isnan([correlate(constant, varied), r_squared(constant, varied)]).all()
    assert np.isnan(cosine(constant, varied)).tolist() == [True] + [False] * 6


def test_normalised_r():
    r, ceiling = np.array([0.3, 0.9, -0.1, 0.2]), np.array([0.36, 0.25, 0.25, -0.1])
    np.testing.assert_allclose(normalize_r(r, ceiling, clip=True), [0.5, 1, 0, np.nan])
    np.testing.assert_allclose(normalize_r(r, ceiling, clip=False), [0.5, 1.8, -0.2, np.nan])


@pytest.mark.parametrize("n_repeats", [2, 3, 5, 10])
@pytest.mark.parametrize("share", [0, 0.1, 0.5])
def test_reliability_recovers_a_planted_share(n_repeats, share):
    rng = np.random.default_rng(0)
    signal = rng.standard_normal((3000, 40))
    repeats = share**0.5 * signal + (1 - share) ** 0.5 * rng.standard_normal((n_repeats, 3000, 40))
    ceiling = spearman_brown(split_half_reliability(repeats), n_repeats)
    true_ceiling = correlate(signal, repeats.mean(axis=0)) ** 2
    assert ceiling.mean() == pytest.approx(true_ceiling.mean(), abs=0.015)
    assert variance_ratio(repeats).mean() == pytest.approx(share, abs=0.01)


def test_the_estimators_in_their_plain_forms():
    r = np.array([-0.5, 0, 0.4])
    np.testing.assert_allclose(explainable_variance(r), [0, 0, 0.16])
    np.testing.assert_allclose(spearman_brown(r, 10), 2 * r / (1 + r))
    repeats = np.random.default_rng(0).normal(5, [[[1]], [[2]], [[9]]], (3, 50, 4))
    z = zscore(repeats, axis=1)
    residual = (z - z.mean(axis=0)).var(axis=1).mean(axis=0)
    np.testing.assert_allclose(variance_ratio(repeats), 1 - 3 / 2 * residual)
