"""Embeddings kept by model and text, a file for each batch, so that none is made twice."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from uuid import uuid4

import numpy as np
from tqdm import tqdm

from lexicortex.arrays import FloatArray, column_blocks
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.storage.code import code_digest
from lexicortex.storage.hdf5 import create_stored, open_stored

log = logging.getLogger(__name__)

CACHE = Path("resources/features/captions")
LOCAL_BATCH = 4096
type Embed = Callable[[Sequence[str]], FloatArray]
"""Gives an array of shape (n_texts, n_dimensions)."""


def cache_folder(cache: Path, origin: Mapping[str, str]) -> Path:
    """The folder for the embeddings of one model."""
    folder = cache / hashlib.sha256(json.dumps(origin).encode()).hexdigest()[:32]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def embed_cached(
    texts: Sequence[str],
    folder: Path,
    embed: Embed,
    batches: Callable[[list[str]], Iterable[list[str]]],
) -> FloatArray:
    """Embed the texts that are not in the folder yet, and save each batch before the next."""
    wanted = set(texts)
    known: dict[str, FloatArray] = {}
    for path in sorted(folder.glob("[!.]*.h5")):  # a hidden one is not whole
        with open_stored(path, "embeddings") as file:
            stored = file["texts"].asstr()[:]
            if rows := [row for row, text in enumerate(stored) if text in wanted]:
                known.update(zip(stored[rows], file["vectors"][:][rows], strict=True))
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    log.info("%d captions are cached, and %d are to be embedded.", len(known), len(missing))
    for batch in tqdm(list(batches(missing)), "Embedding captions", unit="batch", delay=20):
        vectors = embed(batch).astype(np.float32)
        with create_stored(folder / f"{uuid4().hex}.h5", "embeddings") as file:
            file["texts"], file["vectors"] = batch, vectors
        known.update(zip(batch, vectors, strict=True))
    return np.array([known[text] for text in texts])


def local_embedder(record: str | Path, cache_root: Path = CACHE) -> Embed:
    """The cached embeddings of the model that a `fetch_model` job recorded."""
    checkpoint = Checkpoint.read(record)
    code = code_digest("lexicortex.captioning.data.sentence_model")
    origin = {"model": checkpoint.id, "revision": checkpoint.revision, "code": code}

    @cache
    def load() -> Embed:
        from lexicortex.captioning.data.sentence_model import SentenceModel  # takes seconds

        return SentenceModel(checkpoint.folder)

    def batches(texts: list[str]) -> list[list[str]]:
        return [texts[block] for block in column_blocks(len(texts), LOCAL_BATCH)]

    folder = cache_folder(cache_root, origin)
    return lambda texts: embed_cached(texts, folder, lambda batch: load()(batch), batches)
