import shutil
from dataclasses import replace

import numpy as np

from lexicortex.features.cache import extract_features
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.recipe import Recipe
from lexicortex.features.stored import read_features

STORIES = {"one": [["a", "boat"], [], ["fog"]], "two": [["bells"]]}


def extract(folder, checkpoint, stories=STORIES, representation="hs"):
    extract_features(
        folder / "out.h5", checkpoint, Recipe(representation), stories, cache=folder / "cache"
    )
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
    corrected, entries = extract(tmp_path, checkpoint, STORIES | {"two": [["bell"]]})
    assert entries == 3
    assert not np.allclose(corrected["two"].values, first["two"].values)
    assert extract(tmp_path, checkpoint, representation="ie")[1] == 5
    (folder / "model.safetensors").touch()
    assert extract(tmp_path, fetch_checkpoint(str(folder)))[1] == 7
