import numpy as np
import pytest
from himalaya.ridge import GroupRidgeCV
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from sklearn.decomposition import PCA

from lexicortex.arrays import Rows
from lexicortex.evaluation.metrics import correlate
from lexicortex.models.banded_ridge import BandedRidge, weightings
from lexicortex.models.components import principal_axes
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.models.sharing import SharedRidge
from lexicortex.protocols.protocol import time_blocks

ALPHAS, N_TRAIN = np.logspace(0, 5, 6), 200
RUNS = np.zeros(1000, int)
TRAIN, TEST = Rows(np.arange(N_TRAIN), RUNS), Rows(np.arange(N_TRAIN, 1000), RUNS)
FOLDS = time_blocks(TRAIN.index, 4, gap=0)


def predict(mapping, X, Y):
    return mapping.fit(X, Y[:N_TRAIN], TRAIN, FOLDS).predict(X, TEST)


def two_bands(width):
    """Half of the targets follow the narrow band, and half the wide one."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1000, 2 + width))
    X /= np.sqrt(np.mean(X[:N_TRAIN] ** 2, axis=0))
    signal = [X[:, own] @ rng.standard_normal((len(X.T[own]), 10)) for own in np.s_[:2, 2:]]
    return X, zscore(np.hstack(signal)) + rng.standard_normal((1000, 20))


@pytest.mark.filterwarnings("ignore:Solving banded ridge")
@pytest.mark.parametrize("width", [30, 300])
def test_equals_himalaya_on_the_same_weightings(width):
    X, Y = two_bands(width)
    ours = BandedRidge([2, width], [0], ALPHAS, n_weightings=8)
    predicted = predict(ours, X, Y)
    scaled = X * np.repeat(np.sqrt((2 + width) / np.array([2, width])), [2, width])
    search = {
        "n_iter": np.maximum(weightings(2, 8), 1e-12),
        "alphas": ALPHAS,
        "progress_bar": False,
    }
    peer = GroupRidgeCV(np.repeat([0, 1], [2, width]), solver_params=search, cv=FOLDS)
    expected = peer.fit(scaled[:N_TRAIN], Y[:N_TRAIN]).predict(scaled[N_TRAIN:])
    np.testing.assert_allclose(predicted, expected, atol=1e-3)
    weights = ours.learned()["band_weights"]
    assert weights[0, :10].mean() > weights[0, 10:].mean() + 0.2


def test_a_narrow_band_is_not_drowned_as_it_is_under_one_penalty():
    X, Y = two_bands(300)
    banded, plain = (
        correlate(Y[N_TRAIN:], predict(mapping, X, Y))[:10].mean()
        for mapping in (BandedRidge([2, 300], [0], ALPHAS), DelayedRidge([0], ALPHAS))
    )
    assert banded > 0.65 > 0.45 > plain


def test_one_band_is_plain_ridge_and_components_are_a_rotation():
    X, Y = two_bands(30)
    X = X[:, :5] @ np.random.default_rng(0).standard_normal((5, 32))
    plain = predict(DelayedRidge([0, 2], ALPHAS), X, Y)
    for components in (None, 5):
        ours = predict(BandedRidge([32], [0, 2], ALPHAS, components=components), X, Y)
        np.testing.assert_allclose(ours, plain, atol=1e-4)


@pytest.mark.parametrize("rank", [20, 500])
def test_sharing_helps_where_targets_have_patterns_in_common(rank):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1000, 60), dtype=np.float32)
    signal = X @ rng.standard_normal((60, 3)) @ rng.standard_normal((3, 150))
    Y = 0.4 * zscore(signal) + rng.standard_normal(signal.shape)
    Y[:, 0] = 0
    plain, shared = (predict(BandedRidge([60], [0], ALPHAS, shared=k), X, Y) for k in (0, rank))
    scores = [np.nanmean(correlate(Y[N_TRAIN:], own)) for own in (plain, shared)]
    assert scores[1] > 1.15 * scores[0]
    assert np.abs(shared[:, 0]).max() < 1e-5
    noise = rng.standard_normal(Y.shape)
    null = predict(BandedRidge([60], [0], ALPHAS, shared=rank), X, noise)
    assert abs(correlate(noise[N_TRAIN:], null).mean()) < 0.01


@given(st.integers(2, 12), st.integers(1, 40))
def test_weightings_sum_to_one_and_try_each_band_alone(n_bands, count):
    weights = weightings(n_bands, count)
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert (weights.max(axis=0) == 1).all()
    assert len(np.unique(weights, axis=0)) == len(weights) >= count


def test_the_folds_of_shared_ridge_find_nothing_in_noise():
    """Patterns from all rows would hold the noise of each fold, with many targets above all."""
    rng = np.random.default_rng(0)
    X, Y = (rng.standard_normal((300, width), np.float32) for width in (40, 1500))
    rows = np.arange(300)
    folds = [(np.delete(rows, own), own) for own in np.array_split(rows, 5)]
    assert np.abs(SharedRidge(X, Y, folds, 100, 10).validation_r).max() < 0.005


@pytest.mark.parametrize("n_columns", [30, 1500])
def test_principal_axes_span_what_scikit_learns_do(n_columns):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((90, 20)) / np.arange(1, 21) @ rng.standard_normal((20, n_columns))
    X -= X[:70].mean(axis=0)
    ours, theirs = principal_axes(X, np.arange(70), 5), PCA(5, svd_solver="full").fit(X[:70])
    np.testing.assert_allclose(np.abs(theirs.components_ @ ours), np.eye(5)[::-1], atol=1e-6)
