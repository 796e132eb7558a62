"""Any feature set, at the lengths of one subject's scans.

A recipe holds only what its feature set depends on. That is one of:

- a language model's ``file``, how to ``combine`` its layers, and whether it is ``shifted``;
- a ``control``'s name, with its ``seed``, or its ``words`` and ``timing`` by story;
- a user's own ``arrays`` by story, with the rows to ``skip`` at the start of each.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.stored import read_features, stored_layers
from lexicortex.features.wordless import RANDOM_DIMENSIONS, position, random_features
from lexicortex.storage import open_stored

type Recipe = Mapping[str, Any]
WIDEST_CONTROL = 16


def load_bands(
    recipes: Sequence[Recipe],
    lengths: Mapping[str, int],
    layer: int | None = None,
    drift: float = 0,
) -> tuple[dict[str, FloatArray], list[int]]:
    """Feature sets side by side for each story, and the width of each.

    With ``drift``, each story loses its running mean under a Gaussian of that many TRs.
    """
    bands = [load_feature_set(recipe, lengths, layer) for recipe in recipes]
    joined = {story: np.hstack([band[story] for band in bands]) for story in lengths}
    if drift:
        from scipy.ndimage import gaussian_filter1d  # slow to import, and seldom needed

        joined = {s: own - gaussian_filter1d(own, drift, axis=0) for s, own in joined.items()}
    return joined, [next(iter(band.values())).shape[1] for band in bands]


def load_feature_set(
    recipe: Recipe, lengths: Mapping[str, int], layer: int | None = None
) -> dict[str, FloatArray]:
    """One array of shape (n_trs, n_dimensions) for each story in ``lengths``."""
    if "file" in recipe:
        stored, values = read_features(recipe["file"], layer), {}
        for story, n_trs in lengths.items():
            own = stored[story].over(n_trs)
            if recipe.get("combine") == "mean":
                own = own.reshape(n_trs, len(stored[story].layers), -1).mean(axis=1)
            values[story] = np.roll(own, n_trs // 2, axis=0) if recipe.get("shifted") else own
        return values
    if "arrays" in recipe:
        paths, skip = recipe["arrays"], recipe["skip"]
        return {story: read_array(paths[story])[skip[story] :][:n] for story, n in lengths.items()}
    if recipe["control"] == "random":
        return {story: random_features(story, n, recipe["seed"]) for story, n in lengths.items()}
    if recipe["control"] == "position":
        return {story: position(n) for story, n in lengths.items()}
    # These bring pandas, which takes longer to import than a small fit takes.
    from lexicortex.features.controls import OF_WORDS
    from lexicortex.stimulus import Timing, read_words

    make, words, timing = OF_WORDS[recipe["control"]], recipe["words"], recipe["timing"]
    return {s: make(read_words(words[s]), Timing(**timing[s]), n) for s, n in lengths.items()}


def layers_to_try(recipes: Sequence[Recipe]) -> Sequence[int | None]:
    """The layers that a fit must choose among, or only None if it has no choice."""
    layers = stored_layers(recipes[0]["file"]) if recipes[0].get("combine") == "best" else []
    return layers if len(layers) > 1 else [None]


def feature_width(recipe: Recipe) -> int:
    """At least the dimensions of a feature set, without reading it."""
    if "file" in recipe:
        n_layers = 1 if recipe.get("combine") == "stack" else len(stored_layers(recipe["file"]))
        with open_stored(recipe["file"], "features") as file:
            return len(next(iter(file.values()))["silence"]) // max(n_layers, 1)
    if "arrays" in recipe:
        return read_array(next(iter(recipe["arrays"].values()))).shape[1]
    return RANDOM_DIMENSIONS if recipe["control"] == "random" else WIDEST_CONTROL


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
