"""The JSON that Whisper and WhisperX write."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexicortex.errors import InputError
from lexicortex.storage.atomic import write_text


def read_whisper_json(path: Path) -> pd.DataFrame:
    """``word``, ``onset``, ``offset``, and whatever else the file says of each word.

    WhisperX gives numerals no times. Such words share the time between their neighbours.
    """
    try:
        segments = json.loads(path.read_bytes())["segments"]
        records = [record for segment in segments for record in _timed(segment, path)]
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not the JSON of Whisper or WhisperX, with the start, end and words of each "
            f"of its segments ({error!r})."
        ) from error
    return pd.DataFrame(records, columns=None if records else ["word", "onset", "offset"])


def write_whisper_json(words: pd.DataFrame, path: str | Path) -> None:
    """Write a draft as one segment, with its ``attrs``."""
    records = words.rename(columns={"onset": "start", "offset": "end"}).to_dict("records")
    segment = {"start": words.onset.min(), "end": words.offset.max(), "words": records}
    write_text(path, json.dumps({**words.attrs, "segments": [segment]}, indent=1))


def _timed(segment: dict[str, Any], path: Path) -> Iterator[dict[str, Any]]:
    words = segment.get("words") or []
    if not words and segment.get("text", "").strip():
        raise InputError(
            f"{path} has no word times for {segment['text'][:60]!r}. Run Whisper with "
            "--word_timestamps True, or give the text and the audio as dataset.transcripts."
        )
    times = pd.DataFrame(words, columns=["start", "end"], dtype=float)
    edges = np.hstack([segment["start"], times.to_numpy().ravel(), segment["end"]]).astype(float)
    if np.isnan(edges[[0, -1]]).any():
        raise ValueError("a segment has no start or no end")
    # A word's start and its neighbour's end are the same moment on this scale.
    places, known = np.arange(len(edges)) // 2, ~np.isnan(edges)
    for missing in np.flatnonzero(~known):
        before, after = np.flatnonzero(known[:missing])[-1], missing + known[missing:].argmax()
        ends = [before, after]
        edges[missing] = np.interp(
            places[missing], places[ends], np.maximum.accumulate(edges[ends])
        )
    for word, (onset, offset) in zip(words, edges[1:-1].reshape(-1, 2), strict=True):
        others = {key: value for key, value in word.items() if key not in ("word", "start", "end")}
        yield {"word": word["word"].strip(), "onset": onset, "offset": offset, **others}
