import numpy as np
import pytest

from fakes import fit_arrays, lagged
from lexicortex.datasets.run import Run
from lexicortex.evaluation.running import load_bands
from lexicortex.features.extracted import Extracted
from lexicortex.features.position import Position
from lexicortex.features.shifted import Shifted
from lexicortex.features.stored import StoryFeatures
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.stimulus import Timing
from lexicortex.storage.hdf5 import create_stored

LAYERS = [2, 5, 9]


@pytest.fixture
def stored(tmp_path):
    rng = np.random.default_rng(0)
    values = {story: rng.standard_normal((200, 3, 4), np.float32) for story in ("a", "b", "test")}
    with create_stored(tmp_path / "layers.h5", "features") as file:
        for story, own in values.items():
            features = StoryFeatures(
                own.reshape(200, -1), np.zeros(12, np.float32), np.zeros(200), {}, LAYERS
            )
            features.write(file.create_group(story))
    return tmp_path / "layers.h5", values


def test_the_training_stories_choose_the_layer_even_if_the_test_story_disagrees(tmp_path, stored):
    file, values = stored
    rng = np.random.default_rng(1)
    weights = rng.standard_normal((4, 10))
    brain = {s: lagged(own[:, 1] + 0.3 * own[:, 2], [1]) @ weights for s, own in values.items()}
    brain["test"] = lagged(values["test"][:, 2], [1]) @ weights
    (split,) = fit_arrays(
        tmp_path, [Extracted(file, "best")], brain, DelayedRidge([1], [1, 100])
    ).splits
    assert (split["layer"], split["layers"].tolist()) == (5, LAYERS)
    assert split["layer_r"][2] > 0.7 > 0.1 > split["layer_r"][1] == split["r"].mean()


def test_layers_are_averaged_or_stacked_and_a_control_is_shifted(stored):
    file, values = stored
    sets = [Extracted(file, "mean"), Shifted(Extracted(file, "stack")), Position()]
    bands, widths = load_bands(sets, [Run("s", "a", Timing(2, 0))], {"a": 200})
    assert widths == [own.width() for own in sets]
    assert widths == [4, 12, 16]
    np.testing.assert_allclose(bands["a"][:, :4], values["a"].mean(axis=1))
    np.testing.assert_allclose(bands["a"][100:, 4:16], values["a"][:100].reshape(100, -1))
    assert bands["a"][:, 16:].argmax(axis=0)[:8].tolist() == [2**k - 1 for k in range(8)]
