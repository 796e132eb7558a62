"""Features cached by what they were made from, so that studies share them safely."""

import hashlib
import json
import logging
from collections.abc import Mapping
from pathlib import Path

from tqdm import tqdm

from lexicortex.errors import InputError
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.features.stored import read_features
from lexicortex.jobs import code_digest
from lexicortex.storage import create_stored

log = logging.getLogger(__name__)


def extract_features(
    path: str | Path,
    checkpoint: Checkpoint,
    representation: str,
    stories: Mapping[str, list[list[str]]],
    *,
    cache: Path,
    dtype: str = "float32",
) -> None:
    """Write one representation of every story, and compute only the stories that are not cached.

    Parameters
    ----------
    stories : dict by story of the words in each TR
    """
    origin = {
        "model": checkpoint.id,
        "revision": checkpoint.revision,
        "representation": representation,
        "dtype": dtype,
        "code": code_digest(Path(__file__)),
    }
    model = None
    with create_stored(path, "features") as file:
        file.attrs.update(origin)
        label = f"{Path(checkpoint.id).name} {representation}"
        for story, bins in tqdm(stories.items(), label, unit="story", delay=20):
            if not bins:
                raise InputError(f"No word of {story} comes after dataset.start. Check both.")
            key = hashlib.sha256(json.dumps([origin, bins]).encode()).hexdigest()
            if not (entry := cache / f"{key}.h5").exists():
                from lexicortex.features.language_model import LanguageModel  # takes seconds

                model = model or LanguageModel(checkpoint.folder, dtype)
                with create_stored(entry, "features") as cached:
                    cached.attrs.update(origin)
                    model.extract(representation, bins).write(cached.create_group("story"))
                log.info("Computed %s", story)
            read_features(entry)["story"].write(file.create_group(story))
