"""One side of the split: its images, with their responses, captions and embeddings."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.captioning.data.embedding_cache import Embed
from lexicortex.captioning.data.stimuli import SPLITS, read_stimuli, references
from lexicortex.errors import InputError
from lexicortex.storage.hdf5 import create_stored, open_stored


@dataclass(frozen=True)
class ImageSet:
    """The training, the validation or the test images of one subject.

    Attributes
    ----------
    images : the name of each
    responses : array of shape (n_images, n_voxels)
    references : the captions of each image
    embeddings : array of shape (n_captions, n_dimensions), image by image
    """

    images: list[str]
    responses: FloatArray
    references: list[list[str]]
    embeddings: FloatArray

    @cached_property
    def captions(self) -> list[str]:
        return [caption for own in self.references for caption in own]

    @cached_property
    def owners(self) -> IntArray:
        """The image of each caption."""
        return np.repeat(np.arange(len(self.images)), [len(own) for own in self.references])

    @cached_property
    def targets(self) -> FloatArray:
        """Each image's mean embedding, which is nearest to all of its own in squared error."""
        counts = np.bincount(self.owners)
        sums = np.add.reduceat(self.embeddings, counts.cumsum() - counts)
        return sums / counts[:, None].astype(np.float32)


def write_embeddings(path: str | Path, stimuli: Path, embed: Embed) -> None:
    """Embed each side by itself, so that not even a batch holds both training and test text."""
    captions = read_stimuli(stimuli)
    with create_stored(path, "caption_embeddings") as file:
        for side in SPLITS:
            file[side] = embed(
                [text for own in references(captions, side).values() for text in own]
            )


def load_images(
    split: str, stimuli: Path, responses: Path, embeddings: Path | None = None
) -> ImageSet:
    """Read one side, and nothing of the others. Without embeddings, those have no dimensions."""
    own = references(read_stimuli(stimuli), split)
    vectors = np.empty((sum(map(len, own.values())), 0), np.float32)
    with open_stored(responses, "image_responses") as file:
        images, values = list(file[f"{split}/images"].asstr()), file[f"{split}/responses"][:]
    n_captions = len(vectors)
    if embeddings:
        with open_stored(embeddings, "caption_embeddings") as file:
            vectors = file[split][:]
    if images != list(own) or len(vectors) != n_captions:
        raise InputError(
            f"{stimuli} lists other images or captions than its responses and embeddings hold. "
            "Remove it, and run again."
        )
    return ImageSet(images, values, list(own.values()), vectors)


def is_simulated(responses: Path) -> bool:
    with open_stored(responses, "image_responses") as file:
        return bool(file.attrs["simulated"])
