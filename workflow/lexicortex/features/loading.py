"""Any feature set, at the lengths of one subject's scans."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.controls import RANDOM_DIMENSIONS, random_features, word_rate
from lexicortex.features.stored import read_features
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.words import read_words
from lexicortex.storage import open_stored


def load_feature_set(
    recipe: Mapping[str, Any], lengths: Mapping[str, int]
) -> dict[str, FloatArray]:
    """One array of shape (n_trs, n_dimensions) for each story in ``lengths``.

    The recipe holds only what its feature set depends on: a language model's ``file``, the
    ``seed`` of the random control, the ``words`` and ``timing`` by story of the word rate, or a
    user's own ``arrays`` by story, with the rows to ``skip`` at the start of each.
    """
    if "file" in recipe:
        stored = read_features(recipe["file"])
        return {story: stored[story].over(n_trs) for story, n_trs in lengths.items()}
    if "seed" in recipe:
        return {story: random_features(story, n, recipe["seed"]) for story, n in lengths.items()}
    if "arrays" in recipe:
        paths, skip = recipe["arrays"], recipe["skip"]
        return {story: read_array(paths[story])[skip[story] :][:n] for story, n in lengths.items()}
    words, timing = recipe["words"], recipe["timing"]
    return {s: word_rate(read_words(words[s]), Timing(**timing[s]), n) for s, n in lengths.items()}


def feature_width(recipe: Mapping[str, Any]) -> int:
    """The dimensions of a feature set, without reading it."""
    if "file" in recipe:
        with open_stored(recipe["file"], "features") as file:
            return len(next(iter(file.values()))["silence"])
    if "arrays" in recipe:
        return read_array(next(iter(recipe["arrays"].values()))).shape[1]
    return RANDOM_DIMENSIONS if "seed" in recipe else 1


def read_array(path: str) -> FloatArray:
    """A user's own features, in the shape (n_trs, n_dimensions)."""
    try:
        values = np.asarray(np.load(path), np.float32)
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise InputError(
            f"{path} is not an array of numbers saved by numpy.save. {error}"
        ) from error
    if values.ndim not in (1, 2) or not values.size or not np.isfinite(values).all():
        raise InputError(
            f"{path} has the shape {values.shape}, and {(~np.isfinite(values)).sum()} values that "
            "are NaN or infinite. Expected finite numbers in the shape (TRs, dimensions)."
        )
    return values.reshape(len(values), -1)
