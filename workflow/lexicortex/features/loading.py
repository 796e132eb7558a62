"""Any feature set, at the lengths of one subject's scans."""

from collections.abc import Mapping
from typing import Any

from lexicortex.arrays import FloatArray
from lexicortex.features.controls import random_features, word_rate
from lexicortex.features.stored import read_features
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.words import read_words


def load_feature_set(
    recipe: Mapping[str, Any], lengths: Mapping[str, int]
) -> dict[str, FloatArray]:
    """One array of shape (n_trs, n_dimensions) for each story in ``lengths``.

    The recipe holds only what its feature set depends on: a language model's ``file``, the
    ``seed`` of the random control, or the ``words`` by story and ``timing`` of the word rate.
    """
    if "file" in recipe:
        stored = read_features(recipe["file"])
        return {story: stored[story].over(n_trs) for story, n_trs in lengths.items()}
    if "seed" in recipe:
        return {story: random_features(story, n, recipe["seed"]) for story, n in lengths.items()}
    words, timing = recipe["words"], Timing(**recipe["timing"])
    return {story: word_rate(read_words(words[story]), timing, n) for story, n in lengths.items()}
