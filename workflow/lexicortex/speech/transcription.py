"""Find the words of a recording and their times, or the times of a given transcript."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from lexicortex.errors import InputError
from lexicortex.speech.flags import flag_words
from lexicortex.speech.listener import Listener
from lexicortex.speech.pauses import FRAMES, cut_chunks, find_sound, loudness, trim_words
from lexicortex.speech.text import deal_words
from lexicortex.speech.weights import load_whisper
from lexicortex.stimulus.audio import RATE, load_audio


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
    listener = Listener(load_whisper(model_folder), language)
    audio = load_audio(audio_file)
    level = loudness(np.pad(audio, (0, RATE // FRAMES)))
    chunks = cut_chunks(level, sound := find_sound(level))
    pieces = [audio[c.start * RATE // FRAMES : c.stop * RATE // FRAMES] for c in chunks]
    states: list[torch.Tensor] = []
    heard, rows = [], []
    bar = tqdm(desc=Path(audio_file).name, total=len(chunks), unit="chunk", delay=5, disable=None)
    with bar, torch.inference_mode():
        for first in range(0, len(chunks), listener.batch_size):
            states += map(listener.encode, pieces[first : first + listener.batch_size])
            heard += listener.hear(states[first:])
            bar.update(len(states) - first)
        if not any(spoken := [listener.words(text) for text in heard]):
            raise InputError(f"Whisper hears no words in {audio_file}. Check that it holds speech.")
        try:
            if transcript is not None:
                spoken = deal_words(listener.words(transcript), heard)
            for words, own, chunk, piece in zip(spoken, states, chunks, pieces, strict=True):
                if words:
                    placed = listener.place(words, own, max(len(piece), RATE // 4))
                    placed[:, :2] += chunk.start / FRAMES
                    rows += [(word, *row) for word, row in zip(words, placed, strict=True)]
        except InputError as error:
            raise InputError(f"{audio_file} and its transcript: {error}") from None
    timed = pd.DataFrame(rows, columns=["word", "onset", "offset", "probability"])
    timed = _without_overlap(trim_words(timed, sound)).round(3)
    timed["flags"] = flag_words(timed, sound)
    timed.attrs["language"] = listener.language
    return timed


def _without_overlap(words: pd.DataFrame) -> pd.DataFrame:
    """Give a word with no time one frame, at the cost of the next. A TextGrid needs that."""
    times, end = words[["onset", "offset"]].to_numpy(copy=True), 0.0
    for span in times:
        span[0] = max(span[0], end)
        span[1] = end = max(span[1], span[0] + 1 / FRAMES)
    return words.assign(onset=times[:, 0], offset=times[:, 1])
