import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fakes import lagged
from lexicortex.models.bilstm import BiLSTM, weights
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.models.registry import MAPPINGS

RNG = np.random.default_rng(0)
X = RNG.standard_normal((2000, 4))
Y = lagged(X, [2])[:, :3] + 0.3 * RNG.standard_normal((2000, 3))
SMALL = {"hidden_size": 16, "layers": 1, "learning_rate": 0.02, "epochs": 20, "batch_size": 16}


@pytest.fixture(params=MAPPINGS)
def mapping(request):
    return MAPPINGS[request.param](**(SMALL if request.param == "bilstm" else {}))


def test_fits_with_no_further_arguments_and_survives_clone_and_pickle(mapping):
    predicted = mapping.fit(X[:1800], Y[:1800]).predict(X[1800:])
    assert mapping.score(X[1800:], Y[1800:]) > 0.7
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(mapping)).predict(X[1800:]), predicted)
    twin = clone(mapping)
    assert is_regressor(twin) and twin.get_params() == mapping.get_params()
    with pytest.raises(NotFittedError):
        twin.predict(X)
    twin.fit(pd.DataFrame(X[:1800]), Y[:1800].tolist())
    np.testing.assert_allclose(twin.predict(X[1800:]), predicted, atol=1e-5)
    with pytest.raises(ValueError, match="3 columns, and had 4"):
        twin.predict(X[:, :3])


def test_works_in_a_pipeline_on_one_target(mapping):
    pipeline = make_pipeline(StandardScaler(), mapping)
    assert cross_val_score(pipeline, 50 + 9 * X, Y[:, 0], cv=2).min() > 0.5


def test_a_search_finds_the_delay_and_ridge_equals_scikit_learns():
    search = GridSearchCV(DelayedRidge(alphas=[3]), {"delays": [[1], [2], [3]]}).fit(X, Y)
    assert search.best_params_ == {"delays": [2]}
    plain = Ridge(3, fit_intercept=False).fit(lagged(X, [2]), Y)
    np.testing.assert_allclose(search.predict(X), plain.predict(lagged(X, [2])), atol=1e-10)


def test_a_pickled_network_holds_each_weight_once(monkeypatch):
    monkeypatch.setattr(weights, "WEIGHTS_PER_BLOCK", 2**13)
    network = BiLSTM(hidden_size=8, head_size=8, epochs=1).fit(RNG.random((200, 2000)), Y[:200])
    assert len(pickle.dumps(network)) < 1.2 * 4 * sum(w.numel() for w in network._network.weights)
