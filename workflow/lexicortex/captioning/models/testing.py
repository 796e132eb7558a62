"""What every system and control says about the test images."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from lexicortex.arrays import IntArray, unit_rows
from lexicortex.arrays.seeds import named_generator
from lexicortex.captioning.captioner import Captioner
from lexicortex.captioning.data.image_sets import ImageSet
from lexicortex.captioning.metrics.cider import Cider
from lexicortex.storage.hdf5 import create_stored

CONSTANT_CANDIDATES = 5000


def caption_test_images(
    models: Mapping[str, Captioner],
    training: ImageSet,
    validation: ImageSet,
    test: ImageSet,
    seed: int,
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Rows of ``system``, ``image`` and ``caption``, and the perplexity of each with a decoder."""
    rng = named_generator(seed, "controls")
    other = derangement(len(test.images), rng)
    captions = {
        "nearest": nearest_captions(training, test),
        "constant": [constant_caption(training, validation, rng)] * len(test.images),
    }
    codes = {system: (model, model.encode(test.responses)) for system, model in models.items()}
    codes["ceiling"] = models["paper"], models["paper"].code_of(test.targets)
    captions |= {system: model.decode(own) for system, (model, own) in codes.items()}
    for system in ("paper", "improved"):
        codes[f"{system}_shuffled"] = models[system], codes[system][1][other]
        captions[f"{system}_shuffled"] = [captions[system][image] for image in other]
    perplexity = {
        system: model.perplexity(own[test.owners], test.captions)
        for system, (model, own) in codes.items()
    }
    rows = [
        (s, *pair) for s, own in captions.items() for pair in zip(test.images, own, strict=True)
    ]
    return pd.DataFrame(rows, columns=["system", "image", "caption"]), perplexity


def write_predictions(
    path: Path, models: Mapping[str, Captioner], test: ImageSet, perplexity: Mapping[str, float]
) -> None:
    with create_stored(path, "caption_predictions") as file:
        file["images"] = test.images
        file.create_group("perplexity").attrs.update(perplexity)
        for system in ("paper", "improved"):
            own = models[system]
            file[f"embeddings/{system}"] = own.centre + own.spread * own.encode(test.responses)


def nearest_captions(training: ImageSet, test: ImageSet) -> list[str]:
    """The first caption of the training image whose response is nearest by cosine."""
    nearest = (test.responses @ unit_rows(training.responses).T).argmax(axis=1)
    return [training.references[image][0] for image in nearest]


def constant_caption(training: ImageSet, validation: ImageSet, rng: np.random.Generator) -> str:
    """Of many training captions, the one with the highest CIDEr over all validation images."""
    drawn = rng.permutation(len(training.captions))[:CONSTANT_CANDIDATES]
    candidates = [training.captions[row] for row in drawn]
    everyone = np.arange(len(validation.images))[None]
    return candidates[Cider(validation.references).score([candidates], everyone).argmax()]


def derangement(n_images: int, rng: np.random.Generator) -> IntArray:
    """A shuffle that leaves no image with its own response."""
    order, other = rng.permutation(n_images), np.empty(n_images, int)
    other[order] = np.roll(order, 1)
    return other
