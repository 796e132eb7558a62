"""Features that were made on another machine, and are checked before they are used here."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import h5py

from lexicortex.errors import InputError, list_problems
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.features.recipe import Recipe, Stories
from lexicortex.storage.hdf5 import open_stored


def check_features(
    path: str | Path, recipe: Recipe, stories: Stories, *, id: str, revision: str | None
) -> Checkpoint:
    """Refuse a file that this study would not have made. Give the model that it came from."""
    try:
        file = open_stored(path, "features")
    except OSError as error:
        raise InputError(f"features_from: {path} is incomplete. Copy it again. {error}") from None
    with file:
        if "in_context" not in file.attrs:
            raise InputError(
                f"features_from: {path} does not record its words, so it cannot be checked. "
                "Extract it again with this release."
            )
        found = Checkpoint(file.attrs["model"], file.attrs["revision"], "")
        wanted = recipe.attributes
        # A model's own folder lies elsewhere on each machine.
        if not (found.revision.startswith("local-") and Path(found.id).name == Path(id).name):
            wanted["model"] = id
        # A branch or a tag can move, and only the Hub knows where to.
        if revision and re.fullmatch("[0-9a-f]{7,40}", revision):
            wanted["revision"] = revision + found.revision[len(revision) :]
        differences = [
            f"{key} was {file.attrs[key]}, and is {value} here"
            for key, value in wanted.items()
            if file.attrs[key] != value
        ]
        differences += _changed_words(file, recipe, stories)
    if differences:
        raise list_problems(
            f"features_from: {path} was made from other words, audio or settings. Use the same "
            "config and files on both machines, or extract it again.",
            differences,
        )
    return found


def _changed_words(file: h5py.File, recipe: Recipe, stories: Stories) -> Iterator[str]:
    for story, (words, timing) in stories.items():
        if story not in file:
            yield f"it lacks the story {story}"
            continue
        stored = json.loads(file[story]["stimulus"][()])
        pairs = zip_longest(
            stored, recipe.representation.stimulus(words, timing), fillvalue="nothing"
        )
        if change := next(((old, new) for old, new in pairs if old != new), None):
            yield f"{story} first differs where {change[0]} was, and {change[1]} is here"
