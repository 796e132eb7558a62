import shutil
from dataclasses import replace

import h5py
import numpy as np
import pandas as pd
import pytest

from lexicortex.datasets.run import Run
from lexicortex.errors import InputError
from lexicortex.features.cache import extract_features
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.embeddings import InputEmbeddings
from lexicortex.features.extracted import Extracted
from lexicortex.features.hidden_states import HiddenStates
from lexicortex.features.in_context import StatesInContext
from lexicortex.features.recipe import Recipe
from lexicortex.features.stored import read_features
from lexicortex.stimulus import Timing

TIMING = Timing(2, 0)


def story(*words, timing=TIMING):
    """Two words in a TR, and then a TR with none."""
    onsets = np.array([0.2, 1.1, 4.5, 5.3][: len(words)])
    return pd.DataFrame({"word": words, "onset": onsets, "offset": onsets + 0.3}), timing


STORIES = {"one": story("a", "boat", "fog"), "two": story("bells")}


def extract(folder, checkpoint, stories=STORIES, kind=None):
    recipe = Recipe(kind or HiddenStates())
    extract_features(folder / "out.h5", checkpoint, recipe, stories, cache=folder / "cache")
    return read_features(folder / "out.h5"), len(list((folder / "cache").iterdir()))


def test_a_cached_story_needs_no_model(tmp_path, tiny_model):
    checkpoint = fetch_checkpoint(str(tiny_model))
    first, _ = extract(tmp_path, checkpoint)
    again, entries = extract(tmp_path, replace(checkpoint, folder="gone"))
    np.testing.assert_array_equal(again["one"].values, first["one"].values)
    assert entries == 2


def test_entries_depend_on_the_words_the_representation_and_the_weights(tmp_path, tiny_model):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    checkpoint = fetch_checkpoint(str(folder))
    first, _ = extract(tmp_path, checkpoint)
    corrected, entries = extract(tmp_path, checkpoint, STORIES | {"two": story("bell")})
    assert entries == 3
    assert not np.allclose(corrected["two"].values, first["two"].values)
    assert extract(tmp_path, checkpoint, kind=InputEmbeddings())[1] == 5
    weights = folder / "model.safetensors"
    weights.touch()
    assert extract(tmp_path, fetch_checkpoint(str(folder)))[1] == 5
    weights.write_bytes(weights.read_bytes()[:-4] + bytes([0, 0, 0, 1]))
    assert extract(tmp_path, fetch_checkpoint(str(folder)))[1] == 7


@pytest.mark.parametrize("resampling", ["lanczos", "sum", "mean"])
def test_one_extraction_in_context_serves_any_onset(tmp_path, tiny_model, resampling):
    kind, checkpoint = StatesInContext(resampling=resampling), fetch_checkpoint(str(tiny_model))
    for timing in (Timing(2, -3.3), Timing(0.7, 1)):
        own, entries = extract(tmp_path, checkpoint, {"s": story(*"abcd", timing=timing)}, kind)
        extract(tmp_path, checkpoint, {"s": story(*"abcd")}, kind)
        resampled = Extracted(tmp_path / "out.h5").at(Run("A", "s", timing), 15)
        np.testing.assert_array_equal(resampled, own["s"].over(15))
        assert (entries, resampled.any()) == (1, True)


def test_bins_keep_their_values_on_their_own_grid_and_are_shared_out_on_another(
    tmp_path, tiny_model
):
    stored, _ = extract(tmp_path, fetch_checkpoint(str(tiny_model)), kind=InputEmbeddings())
    rows = np.vstack([stored["one"].values, [stored["one"].silence] * 2])

    def at(start):
        return Extracted(tmp_path / "out.h5").at(Run("A", "one", Timing(2, start)), 4)

    np.testing.assert_array_equal(at(0), rows[:4])
    np.testing.assert_array_equal(at(2), rows[1:])
    np.testing.assert_allclose(at(0.5), 0.75 * rows[:4] + 0.25 * rows[1:], atol=1e-7)
    np.testing.assert_array_equal(at(-2), rows[[-1, 0, 1, 2]])
    with h5py.File(tmp_path / "out.h5", "r+") as file:
        del file["one/earlier"]
    with pytest.raises(InputError, match="starts after one of the runs"):
        at(-2)
