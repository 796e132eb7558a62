"""Features cached by what they were made from, so that studies share them safely."""

import hashlib
import json
import logging
from collections.abc import Mapping
from pathlib import Path

from tqdm import tqdm

from lexicortex.features.checkpoints import Checkpoint
from lexicortex.features.recipe import Recipe, Stimulus
from lexicortex.jobs import code_digest
from lexicortex.storage import create_stored, open_stored

log = logging.getLogger(__name__)


def extract_features(
    path: str | Path,
    checkpoint: Checkpoint,
    recipe: Recipe,
    stories: Mapping[str, Stimulus],
    *,
    cache: Path,
) -> None:
    """Write one representation of every story, and compute only the stories that are not cached."""
    origin = {
        "model": checkpoint.id,
        "revision": checkpoint.revision,
        **recipe.attributes,
        "code": code_digest(Path(__file__)),
    }
    model = None
    with create_stored(path, "features") as file:
        file.attrs.update(origin)
        label = f"{Path(checkpoint.id).name} {recipe.representation}"
        for story, stimulus in tqdm(stories.items(), label, unit="story", delay=20):
            key = hashlib.sha256(json.dumps([origin, stimulus]).encode()).hexdigest()
            if not (entry := cache / f"{key}.h5").exists():
                from lexicortex.features.language_model import LanguageModel  # takes seconds

                model = model or LanguageModel(checkpoint.folder, recipe.dtype, recipe.untrained)
                if recipe.in_context:
                    words, positions = zip(*stimulus, strict=True)
                    features = model.in_context(words, positions, **recipe.in_context)
                else:
                    features = model.extract(recipe.representation, stimulus)
                with create_stored(entry, "features", shared=True) as cached:
                    cached.attrs.update(origin)
                    features.write(group := cached.create_group("story"))
                    group["stimulus"] = json.dumps(stimulus)
                log.info("Computed %s", story)
            with open_stored(entry, "features") as cached:
                cached.copy("story", file, story)
