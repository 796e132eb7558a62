import numpy as np
import pytest

from fakes import fit_arrays, lagged
from lexicortex.features.loading import load_bands
from lexicortex.features.stored import StoryFeatures
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.storage import create_stored

LAYERS = [2, 5, 9]


@pytest.fixture
def stored(tmp_path):
    rng = np.random.default_rng(0)
    values = {story: rng.standard_normal((200, 3, 4)) for story in ("a", "b", "test")}
    with create_stored(tmp_path / "layers.h5", "features") as file:
        for story, own in values.items():
            features = StoryFeatures(own.reshape(200, -1), np.zeros(12), np.zeros(200), {}, LAYERS)
            features.write(file.create_group(story))
    return {"file": tmp_path / "layers.h5", "combine": "best"}, values


def test_the_training_stories_choose_the_layer_even_if_the_test_story_disagrees(tmp_path, stored):
    recipe, values = stored
    rng = np.random.default_rng(1)
    weights = rng.standard_normal((4, 10))
    brain = {s: lagged(own[:, 1] + 0.3 * own[:, 2], [1]) @ weights for s, own in values.items()}
    brain["test"] = lagged(values["test"][:, 2], [1]) @ weights
    (split,) = fit_arrays(tmp_path, [recipe], brain, lambda _: DelayedRidge([1], [1, 100])).splits
    assert (split["layer"], split["layers"].tolist()) == (5, LAYERS)
    assert split["layer_r"][2] > 0.7 > 0.1 > split["layer_r"][1] == split["r"].mean()


def test_layers_are_averaged_or_stacked_and_a_control_is_shifted(stored):
    recipe, values = stored
    recipes = [recipe | {"combine": "mean"}, recipe | {"combine": "stack", "shifted": True}]
    bands, widths = load_bands([*recipes, {"control": "position"}], {"a": 200})
    assert widths == [4, 12, 16]
    np.testing.assert_allclose(bands["a"][:, :4], values["a"].mean(axis=1))
    np.testing.assert_allclose(bands["a"][100:, 4:16], values["a"][:100].reshape(100, -1))
    assert bands["a"][:, 16:].argmax(axis=0)[:8].tolist() == [2**k - 1 for k in range(8)]
