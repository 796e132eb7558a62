import h5py
import numpy as np
import pytest
from himalaya.kernel_ridge import KernelRidgeCV
from himalaya.ridge import RidgeCV as HimalayaRidgeCV
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from lexicortex.evaluation.metrics import correlate
from lexicortex.models import RidgeCV, spectrum

ALPHAS = np.logspace(-1, 5, 13)


def problem(n, features, targets=40, seed=0, dtype=np.float64):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n + 20, features)) * np.arange(1, features + 1) ** -0.5
    Y = X[:n] @ rng.standard_normal((features, targets)) * rng.uniform(0.05, 1, targets)
    Y += rng.standard_normal(Y.shape)
    return X[:n].astype(dtype), Y.astype(dtype), X[n:].astype(dtype)


def plain_weights(X, Y, alpha):
    U, s, Vt = np.linalg.svd(X.astype(float), full_matrices=False)
    return Vt.T * (s / (s**2 + alpha)) @ (U.T @ Y)


def plain_errors(X, Y, alphas, folds):
    def error(alpha, train, test):
        return ((Y[test] - X[test] @ plain_weights(X[train], Y[train], alpha)) ** 2).sum(axis=0)

    return np.array([sum(error(alpha, *fold) for fold in folds) for alpha in alphas])


def assert_best(model, X, Y, X_new, folds, rtol):
    """Its alphas are the best ones, ties aside, and its predictions are exact for them."""
    errors = plain_errors(X, Y, ALPHAS, folds)
    chosen = errors[np.searchsorted(ALPHAS, model.best_alphas_), np.arange(Y.shape[1])]
    np.testing.assert_allclose(chosen, errors.min(axis=0), rtol=rtol)
    weights = np.array(
        [plain_weights(X, y, a) for y, a in zip(Y.T, model.best_alphas_, strict=True)]
    )
    np.testing.assert_allclose(model.predict(X_new), X_new @ weights.T, atol=10 * rtol)
    np.testing.assert_allclose(model.coef_, weights.T, atol=10 * rtol)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("peer", "n", "features"), [(KernelRidgeCV, 90, 400), (HimalayaRidgeCV, 600, 50)]
)
def test_agrees_with_himalaya(peer, n, features, dtype):
    X, Y, X_new = problem(n, features, targets=1000, dtype=dtype)
    ours, theirs = RidgeCV(ALPHAS, cv=3).fit(X, Y), peer(ALPHAS, cv=3).fit(X, Y)
    same = np.isclose(ours.best_alphas_, theirs.best_alphas_, rtol=1e-4)
    assert same.mean() >= (0.99 if dtype == np.float32 else 1)
    assert len(set(ours.best_alphas_)) > 4
    assert ours.predict(X_new).dtype == dtype
    np.testing.assert_allclose(
        ours.predict(X_new)[:, same], theirs.predict(X_new)[:, same], atol=2e-4
    )


@given(n=st.integers(9, 60), features=st.integers(1, 80), seed=st.integers(0, 1000))
def test_equals_the_plain_form_at_any_shape(n, features, seed):
    X, Y, X_new = problem(n, features, targets=5, seed=seed)
    assert_best(RidgeCV(ALPHAS, cv=3).fit(X, Y), X, Y, X_new, list(KFold(3).split(X)), 1e-8)


@pytest.mark.parametrize(("n", "features"), [(120, 300), (300, 100)])
@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 1e-4), (np.float64, 1e-8)])
def test_bands_of_the_spectrum_change_nothing(monkeypatch, n, features, dtype, rtol):
    monkeypatch.setattr(spectrum, "BAND_WIDTH", 16)
    X, Y, X_new = problem(n, features, dtype=dtype)
    assert_best(RidgeCV(ALPHAS, cv=4).fit(X, Y), X, Y, X_new, list(KFold(4).split(X)), rtol)


@pytest.mark.parametrize("features", [8, 200])
@pytest.mark.parametrize(
    "cv",
    [
        ShuffleSplit(4, test_size=0.2, train_size=0.5, random_state=0),
        TimeSeriesSplit(3, gap=2),
        GroupKFold(3),
        [(np.r_[0:50, 10:30], np.arange(60, 80))],
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_takes_any_splitter(cv, features):
    X, Y, X_new = problem(80, features)
    groups = np.arange(80) // 10
    folds = cv if isinstance(cv, list) else list(cv.split(X, groups=groups))
    assert_best(RidgeCV(ALPHAS, cv).fit(X, Y, groups), X, Y, X_new, folds, 1e-8)


@pytest.mark.parametrize("copies", [2, 40])
def test_constant_duplicate_and_collinear_columns(copies):
    X, Y, X_new = problem(90, 4, dtype=np.float32)

    def widen(X):
        return np.hstack([*[X] * copies, X[:, :1] - X[:, 1:2], 0 * X, 0 * X + 3])

    model = RidgeCV(ALPHAS, cv=3).fit(widen(X), Y)
    assert_best(model, widen(X), Y, widen(X_new), list(KFold(3).split(X)), 1e-4)


@pytest.mark.parametrize("features", [3, 100])
def test_inputs_of_zeros_predict_zero(features):
    X, Y, X_new = problem(30, features)
    assert not RidgeCV(ALPHAS, cv=3).fit(0 * X, Y).predict(X_new).any()


@pytest.mark.parametrize("features", [20, 300])
def test_correlation_stays_right_at_alpha_1e20(features):
    X, Y, _ = problem(90, features, dtype=np.float32)
    predicted = RidgeCV([1e20], cv=3).fit(X, Y).predict(X)
    assert 0 < np.abs(predicted).max() < 1e-15
    limit = X.astype(float) @ (X.T @ Y)
    expected = [np.corrcoef(y, p)[0, 1] for y, p in zip(Y.T, limit.T, strict=True)]
    np.testing.assert_allclose(correlate(Y, predicted), expected, atol=1e-5)


def test_reads_targets_from_hdf5(tmp_path):
    X, Y, X_new = problem(40, 10, targets=2000)
    with h5py.File(tmp_path / "y.h5", "w") as file:
        model = RidgeCV(ALPHAS).fit(X, file.create_dataset("y", data=Y))
    np.testing.assert_array_equal(model.predict(X_new), RidgeCV(ALPHAS).fit(X, Y).predict(X_new))


def test_precomputed_kernel_and_single_target_in_a_pipeline():
    X, Y, X_new = problem(40, 90)
    kernel = RidgeCV(ALPHAS, kernel="precomputed").fit(X @ X.T, Y)
    np.testing.assert_allclose(
        kernel.predict(X_new @ X.T), RidgeCV(ALPHAS).fit(X, Y).predict(X_new)
    )
    pipeline = clone(make_pipeline(StandardScaler(), RidgeCV(ALPHAS)))
    assert pipeline.fit(X, Y[:, 0]).predict(X_new).shape == (20,)


def test_refuses_nan_and_bad_alphas():
    X, Y, _ = problem(30, 5)
    with pytest.raises(ValueError, match="alphas must be positive"):
        RidgeCV([0, 1]).fit(X, Y)
    Y[4, 7] = np.nan
    with pytest.raises(ValueError, match="Column 7"):
        RidgeCV().fit(X, Y)


def test_blocks_on_several_threads_give_the_same_fit():
    rng = np.random.default_rng(0)
    X, Y = rng.standard_normal((60, 20)), rng.standard_normal((60, 2000))
    fits = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            fits.append(RidgeCV().fit(X, Y).coef_)
    np.testing.assert_allclose(*fits, atol=1e-12)


@pytest.mark.parametrize("shape", [(60, 200), (200, 30), (1400, 1100)])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_gives_what_numpy_gives(shape, device, monkeypatch):
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("There is no CUDA GPU")
    # A GPU's tensors do not mix with NumPy's arrays, so neither may these.
    monkeypatch.setattr(torch.Tensor, "__array__", None)
    rng = np.random.default_rng(0)
    X = rng.standard_normal(shape, dtype=np.float32)
    Y = X[:, :20] * np.linspace(0, 2, 20, dtype="f4") + rng.standard_normal((len(X), 20), "f4")
    rows = np.arange(len(X))
    for cv in (2, [(rows[:-20], rows[-10:])]):
        plain, ours = (RidgeCV(cv=cv, device=name).fit(X, Y) for name in (None, device))
        np.testing.assert_array_equal(ours.best_alphas_, plain.best_alphas_)
        np.testing.assert_allclose(ours.predict(X), plain.predict(X), atol=1e-4)


@pytest.mark.parametrize("shape", [(1200, 600), (700, 900)])
@pytest.mark.parametrize("steepness", [0.5, 1, 2])
def test_large_float32_folds_choose_the_alphas_of_float64(shape, steepness, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.standard_normal(shape) * (np.arange(1, shape[1] + 1) / 30) ** -steepness
    X = (X @ np.linalg.qr(rng.standard_normal((shape[1], shape[1])))[0]).astype(np.float32)
    Y = X @ rng.standard_normal((shape[1], 100)) * np.logspace(-3, 0, 100)
    Y = (Y + rng.standard_normal(Y.shape)).astype(np.float32)
    rough = RidgeCV(cv=3).fit(X, Y)
    monkeypatch.setattr("lexicortex.models.solvers.fold_precision", lambda *_: np.float64)
    precise = RidgeCV(cv=3).fit(X, Y)
    assert len(set(precise.best_alphas_)) > 5
    assert np.mean(rough.best_alphas_ == precise.best_alphas_) >= 0.97
