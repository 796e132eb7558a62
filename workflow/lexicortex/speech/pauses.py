"""Where a recording is silent: to cut it there, and to keep words out of it."""

import numpy as np
import pandas as pd
from scipy.ndimage import binary_closing, uniform_filter1d

from lexicortex.arrays import BoolArray, FloatArray, stretches
from lexicortex.stimulus.audio import RATE

FRAMES = 100
"""Frames a second."""
SHORTEST_CHUNK, LONGEST_CHUNK = 14 * FRAMES, 28 * FRAMES
MARGIN = 20
SHORTEST_PAUSE = 13
"""Longer than the silence within a p, t or k."""


def loudness(audio: FloatArray) -> FloatArray:
    """Decibels in each frame, down to 60 below the level of loud speech."""
    frames = audio[: len(audio) - len(audio) % (RATE // FRAMES)].reshape(-1, RATE // FRAMES)
    level = 10 * np.log10(frames.var(axis=1) + 1e-20)
    return np.maximum(level, np.percentile(level, 99) - 60)


def find_sound(level: FloatArray) -> BoolArray:
    """The frames that are over a quarter of the way from the noise floor to loud speech."""
    floor, loud = np.percentile(level, [3, 99])
    sound = level > floor + (loud - floor) / 4
    return sound | binary_closing(sound, np.ones(SHORTEST_PAUSE))


def cut_chunks(level: FloatArray, sound: BoolArray) -> list[slice]:
    """Cover all sound with stretches of frames that fit Whisper's 30 s, cut at quiet moments."""
    quiet, heard = uniform_filter1d(level, 2 * MARGIN + 1), np.flatnonzero(sound)
    chunks, end = [], 0
    while (first := np.searchsorted(heard, end)) < len(heard):
        start = max(heard[first] - MARGIN, end)
        end = len(level)
        if end - start > LONGEST_CHUNK:
            end = start + LONGEST_CHUNK - quiet[start:][LONGEST_CHUNK:SHORTEST_CHUNK:-1].argmin()
        last = heard[np.searchsorted(heard, end) - 1]
        chunks.append(slice(int(start), int(min(last + 1 + MARGIN, end))))
    return chunks


def trim_words(words: pd.DataFrame, sound: BoolArray) -> pd.DataFrame:
    """Shrink each word to the longest stretch of sound within it.

    Whisper gives every pause to a word, most often to the one after it.
    """
    spans = (words[["onset", "offset"]].to_numpy() * FRAMES).round().astype(int)
    for span in spans:
        if len(sounds := stretches(sound[span[0] : span[1]])):
            span[:] = span[0] + sounds[np.diff(sounds).argmax()]
    return words.assign(onset=spans[:, 0] / FRAMES, offset=spans[:, 1] / FRAMES)
