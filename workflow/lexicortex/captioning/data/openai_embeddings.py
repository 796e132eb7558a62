"""Caption embeddings from OpenAI's API, each paid for once."""

import fcntl
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import openai

from lexicortex.arrays import FloatArray
from lexicortex.captioning.data.embedding_cache import CACHE, cache_folder, embed_cached
from lexicortex.errors import InputError

log = logging.getLogger(__name__)

KEY = "OPENAI_API_KEY"
TOKENS_PER_REQUEST = 300_000
RETRIES = 8


def embed_with_openai(
    texts: Sequence[str], model: str, batch_size: int, cache: Path = CACHE
) -> FloatArray:
    """Request the texts that are not cached. When all are, no key is needed."""
    origin = {"model": model, "server": os.environ.get("OPENAI_BASE_URL", "")}
    folder = cache_folder(cache, origin)
    # Subjects share images, and two jobs at once would each pay for those.
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return embed_cached(
            texts, folder, lambda batch: _request(batch, model), lambda t: batches(t, batch_size)
        )


def batches(texts: list[str], batch_size: int) -> Iterator[list[str]]:
    """Requests within the API's limits. A text has at most as many tokens as bytes."""
    batch: list[str] = []
    size = 0
    for text in texts:
        if batch and (len(batch) == batch_size or size + len(text.encode()) > TOKENS_PER_REQUEST):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text.encode())
    if batch:
        yield batch


def _request(texts: Sequence[str], model: str) -> FloatArray:
    key = os.environ.get(KEY, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise InputError(
            f"captioning.embedding.provider is openai, but {KEY} is not set to a key. "
            "Export it, or use provider: local."
        )
    try:
        with openai.OpenAI(api_key=key, max_retries=RETRIES) as client:
            reply = client.embeddings.create(model=model, input=list(texts))
    except openai.OpenAIError as error:
        # A refusal quotes the key, whole or in part, so neither its text nor its trace is kept.
        refused = isinstance(error, openai.AuthenticationError)
        reason = f"Check {KEY}." if refused else str(error).replace(key, KEY)
        raise InputError(
            f"OpenAI gave no embeddings from {model} ({type(error).__name__}). {reason} "
            "The batches that were paid for are saved, so run again to go on."
        ) from None
    items = sorted(reply.data, key=lambda item: item.index)
    if [item.index for item in items] != list(range(len(texts))):
        raise InputError(f"OpenAI answered {len(texts)} captions with {len(items)}. Run again.")
    log.info("Paid for %d captions.", len(texts))
    return np.array([item.embedding for item in items], np.float32)
