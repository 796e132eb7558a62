import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold

from fakes import lagged
from lexicortex.arrays import Rows
from lexicortex.models import delayed_ridge
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.models.delays import delay, delayed_kernel


@given(
    lengths=st.lists(st.integers(5, 12), min_size=1, max_size=4),
    delays=st.lists(st.integers(-5, 5), min_size=1, max_size=4, unique=True),
    seed=st.integers(0, 1000),
)
def test_delays_and_their_kernel_stay_within_each_run(lengths, delays, seed):
    rng = np.random.default_rng(seed)
    stories = [rng.standard_normal((length, 3)) for length in lengths]
    X, runs = np.vstack(stories), np.repeat(np.arange(len(lengths)), lengths)
    a, b = (Rows(np.sort(rng.permutation(len(X))[:4]), runs) for _ in range(2))
    plain = np.vstack([lagged(story, delays) for story in stories])
    np.testing.assert_array_equal(delay(X, a, delays), plain[a.index])
    for other in (a, b):
        expected = plain[a.index] @ plain[other.index].T
        np.testing.assert_allclose(delayed_kernel(X, a, X, other, delays), expected, atol=1e-5)


def test_the_kernel_path_equals_the_plain_one(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((150, 200), dtype=np.float32)
    Y = lagged(X, [-2])[:100, :9] + rng.standard_normal((100, 9)) / 5
    Y[:, 0] = 0
    runs = np.repeat([0, 1, 2], 50)
    train, test = Rows(np.arange(100), runs), Rows(np.arange(100, 150), runs)

    def fit():
        folds = list(KFold(4).split(Y))
        return DelayedRidge([-1, -2], np.logspace(1, 4, 4)).fit(X, Y, train, folds)

    plain = fit()
    monkeypatch.setattr(delayed_ridge, "MAX_DELAYED_VALUES", 0)
    monkeypatch.setattr("lexicortex.models.delays.BLOCK_VALUES", 2000)
    kernel = fit()
    np.testing.assert_allclose(kernel.predict(X, test), plain.predict(X, test), atol=1e-5)
    np.testing.assert_array_equal(kernel.learned()["alphas"], plain.learned()["alphas"])
    assert np.isnan(plain.learned()["alphas"]).tolist() == [True] + [False] * 8
