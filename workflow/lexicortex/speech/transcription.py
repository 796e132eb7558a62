"""Find the words of a recording and their times, or the times of a given transcript."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from lexicortex.errors import InputError
from lexicortex.speech.chunks import Chunk, Recording
from lexicortex.speech.flags import LONGEST_WORD, flag_words
from lexicortex.speech.pauses import FRAMES, trim_words
from lexicortex.speech.recognizer import Recognizer
from lexicortex.speech.text import deal_words, not_spoken
from lexicortex.speech.weights import load_whisper
from lexicortex.stimulus.audio import load_audio
from lexicortex.stimulus.spelling import letters

FASTEST_SPEECH, SPARE_LETTERS = 35, 200
"""Letters a second, which is twice a brisk pace, and those that may stray from the next chunk."""


def transcribe(
    audio_file: str | Path,
    model_folder: str | Path,
    *,
    language: str | None = None,
    transcript: str | None = None,
) -> pd.DataFrame:
    """Transcribe a recording or, given the text of a ``transcript``, time each of its words.

    Returns
    -------
    DataFrame
        ``word``, ``onset``, ``offset``, ``probability`` and ``flags``. Words do not overlap, and
        each lasts at least 10 ms. ``attrs["language"]`` is the language's code.
    """
    recognizer = Recognizer(load_whisper(model_folder), language)
    bar = tqdm(desc=Path(audio_file).name, total=0, unit="chunk", delay=5, disable=None)
    with bar, torch.inference_mode():
        recording = Recording(load_audio(audio_file), recognizer, bar)
        try:
            placed = _place(transcript, recording, recognizer)
        except InputError as error:
            raise InputError(f"{audio_file} and its transcript: {error}") from None
    if not placed:
        raise InputError(f"Whisper hears no words in {audio_file}. Check that it holds speech.")
    speech = recording.sound & recording.voice
    for chunk, _ in placed:
        if not chunk.has_voice:
            speech[chunk.frames] = recording.sound[chunk.frames]
    timed = pd.concat([words for _, words in placed], ignore_index=True)
    timed = _without_overlap(trim_words(timed, speech)).round(3)
    timed["flags"] = flag_words(timed, recording.sound)
    timed.attrs["language"] = recognizer.language
    return timed


def _place(
    transcript: str | None, recording: Recording, recognizer: Recognizer
) -> list[tuple[Chunk, pd.DataFrame]]:
    """The chunks that have words, each with their times.

    A chunk is halved if its words take too many tokens to time at once. So is one where a word
    spans seconds of voice. That is a song or a missed phrase, which may draw in other words too.
    """
    voiced = np.append(0, (recording.sound & recording.voice).cumsum()) / FRAMES

    @cache
    def timed(chunk: Chunk, words: tuple[str, ...]) -> pd.DataFrame:
        placed = recognizer.place(words, chunk.states, chunk.seconds)
        placed[:, :2] += chunk.frames.start / FRAMES
        table = pd.DataFrame(placed, columns=["onset", "offset", "probability"])
        table.insert(0, "word", words)
        return table

    def needs_halving(chunk: Chunk, words: list[str]) -> bool:
        if not (words and chunk.can_halve):
            return False
        if not recognizer.can_place(words):
            return True
        spans = (timed(chunk, tuple(words))[["onset", "offset"]].to_numpy() * FRAMES).astype(int)
        return bool(np.diff(voiced.take(spans, mode="clip")).max() > LONGEST_WORD)

    chunks = recording.chunks()
    while True:
        spoken = [recognizer.words(chunk.heard.text) if chunk.is_speech else [] for chunk in chunks]
        if transcript is not None and any(spoken):
            spoken = _deal(recognizer.words(transcript), chunks)
        chosen = list(map(needs_halving, chunks, spoken, strict=True))
        if not any(chosen):
            return [(c, timed(c, tuple(own))) for c, own in zip(chunks, spoken, strict=True) if own]
        chunks = recording.halve(chunks, chosen)


def _deal(written: list[str], chunks: list[Chunk]) -> list[list[str]]:
    voiceless = {number for number, chunk in enumerate(chunks) if not chunk.has_voice}
    dealt = deal_words(written, [chunk.heard.text for chunk in chunks], voiceless)
    for words, chunk in zip(dealt, chunks, strict=True):
        if len(letters("".join(words))) > FASTEST_SPEECH * chunk.seconds + SPARE_LETTERS:
            raise not_spoken(words, chunk.seconds)
    return dealt


def _without_overlap(words: pd.DataFrame) -> pd.DataFrame:
    """Give a word with no time one frame, at the cost of the next. A TextGrid needs that."""
    times, end = words[["onset", "offset"]].to_numpy(copy=True), 0.0
    for span in times:
        span[0] = max(span[0], end)
        span[1] = end = max(span[1], span[0] + 1 / FRAMES)
    return words.assign(onset=times[:, 0], offset=times[:, 1])
