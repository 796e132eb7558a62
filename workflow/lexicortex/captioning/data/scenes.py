"""Made-up scenes and their captions, in COCO's format, for a study that needs no dataset."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from lexicortex.arrays.seeds import named_generator
from lexicortex.storage.atomic import write_text

CAPTIONS_PER_IMAGE = 5


def write_scenes(grammar: Path, captions: str, instances: str, n_images: int, seed: int) -> None:
    """Draw a thing, a look, an action and a place for each image, and word them in five ways."""
    kinds = yaml.safe_load(grammar.read_bytes())
    rng = named_generator(seed, "scenes")

    def pick(options: list[Any]) -> Any:
        return options[rng.integers(len(options))]

    texts, things = [], []
    for image, kind in enumerate(rng.integers(len(kinds), size=n_images).tolist(), start=1):
        parts = list(kinds.values())[kind]
        scene = [pick(parts[part]) for part in ("looks", "things", "actions", "places")]
        for _ in range(CAPTIONS_PER_IMAGE):
            # As people do, a caption leaves some things out.
            said = rng.random(4) < np.array([0.6, 1, 0.85, 0.85])
            words = " ".join(pick(p.split(" | ")) for p, s in zip(scene, said, strict=True) if s)
            article = "An" if words[0] in "aeiou" else "A"
            texts.append({"image_id": image, "caption": f"{article} {words}."})
        things.append({"image_id": image, "category_id": kind, "area": 1.0})
    categories = [{"id": number, "supercategory": name} for number, name in enumerate(kinds)]
    write_text(captions, json.dumps({"annotations": texts}))
    write_text(instances, json.dumps({"annotations": things, "categories": categories}))
