"""Read the words of a story, with their times."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from lexicortex.errors import InputError
from lexicortex.stimulus.textgrid import read_textgrid
from lexicortex.stimulus.whisper_json import read_whisper_json
from lexicortex.stimulus.word_table import read_word_table

# Pauses, and noises such as {BR}. ds003020 also has the mistyped {LS) and (BR}.
MARKER = re.compile(r"|sp|sil|sentence_(start|end)|\{[^{}]*[})]|\([^{}]*\}", re.IGNORECASE)
MAX_STORY_SECONDS = 24 * 3600
MAX_TYPICAL_WORD_SECONDS = 10


def read_words(path: str | Path, *, lowercase: bool = False) -> pd.DataFrame:
    """Read a Praat TextGrid, Whisper's JSON, or a table of ``word``, ``onset`` and ``offset``.

    Returns
    -------
    DataFrame
        ``word`` as written, and ``onset`` and ``offset`` in seconds of audio, in order of time.
        Markers of pauses and noises are removed.
    """
    path = Path(path)
    read = {".textgrid": read_textgrid, ".json": _read_json}.get(
        path.suffix.lower(), read_word_table
    )
    entries = [(" ".join(word.split()), onset, offset) for word, onset, offset in read(path)]
    spoken = [entry for entry in entries if not MARKER.fullmatch(entry[0])]
    if not spoken:
        raise InputError(f"{path} holds no words. Check that it is the story's transcript.")
    words = pd.DataFrame(spoken, columns=["word", "onset", "offset"])
    _check_times(words, path)
    if lowercase:
        words["word"] = words.word.str.lower()
    return words.sort_values(["onset", "offset"], kind="stable", ignore_index=True)


def _read_json(path: Path) -> Iterator[tuple[str, float, float]]:
    return read_whisper_json(path)[["word", "onset", "offset"]].itertuples(index=False)


def _check_times(words: pd.DataFrame, path: Path) -> None:
    durations = words.offset - words.onset
    if (wrong := ~np.isfinite(durations) | (durations < 0)).any():
        word, onset, offset = words[wrong].iloc[0]
        raise InputError(
            f"{path}: {word!r} runs from {onset:g} to {offset:g}. Each word needs an onset, and an "
            "offset that is no earlier. The offset is the time that it ends, not its duration."
        )
    typical = max(
        durations.median(), np.median(np.diff(np.sort(words.onset), prepend=words.onset.min()))
    )
    if typical > MAX_TYPICAL_WORD_SECONDS or words.offset.max() > MAX_STORY_SECONDS:
        raise InputError(
            f"{path}: a typical word takes {typical:g} s, and the last ends at "
            f"{words.offset.max():g} s. Expected seconds from the start of the audio, for a story "
            "of at most 24 hours. If these are milliseconds, divide them by 1000."
        )
