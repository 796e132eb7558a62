"""Features cached by what they were made from, so that studies share them safely."""

import hashlib
import json
import logging
from pathlib import Path

from tqdm import tqdm

from lexicortex.features.checkpoints import Checkpoint
from lexicortex.features.recipe import Recipe, Stories
from lexicortex.features.stored import read_features
from lexicortex.storage.code import code_digest
from lexicortex.storage.hdf5 import create_stored

log = logging.getLogger(__name__)

CACHE = Path("resources/features")


def extract_features(
    path: str | Path, checkpoint: Checkpoint, recipe: Recipe, stories: Stories, cache: Path = CACHE
) -> None:
    """Write one representation of every story, and compute only the stories that are not cached."""
    kind, model = recipe.representation, None
    origin = {"model": checkpoint.id, "revision": checkpoint.revision, **recipe.attributes}
    origin["code"] = code_digest(__name__, type(kind))
    with create_stored(path, "features") as file:
        file.attrs.update(origin)
        label = f"{Path(checkpoint.id).name} {kind.name}"
        for story, (heard, timing) in tqdm(stories.items(), label, unit="story", delay=20):
            text = kind.text(heard, timing)
            key = hashlib.sha256(json.dumps([origin, text]).encode()).hexdigest()
            if not (entry := cache / f"{key}.h5").exists():
                if model is None:
                    model = kind.open(checkpoint.folder, recipe.dtype, recipe.untrained)
                    kind.check(model)
                with create_stored(entry, "features", shared=True) as cached:
                    cached.attrs.update(origin)
                    kind.compute(model, heard, timing).write(cached.create_group("story"))
                log.info("Computed %s", story)
            group = file.create_group(story)
            kind.write(group, read_features(entry)["story"], heard, timing)
            group["stimulus"] = json.dumps(kind.stimulus(heard, timing))
