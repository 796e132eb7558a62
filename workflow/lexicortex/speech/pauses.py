"""Where a recording is silent: to cut it there, and to keep words out of it."""

from itertools import pairwise
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
from scipy.ndimage import binary_closing, maximum_filter1d, uniform_filter1d

from lexicortex.arrays import BoolArray, FloatArray, stretches
from lexicortex.stimulus.audio import RATE
from lexicortex.stimulus.spelling import letters

FRAMES = 100
"""Frames a second."""
SHORTEST_CHUNK, LONGEST_CHUNK = 14 * FRAMES, 28 * FRAMES
SHORTEST_REST = 4 * FRAMES
"""What a cut leaves for the last chunk. Whisper makes up words for a mere scrap of sound."""
MARGIN = 20
SHORTEST_PAUSE = 13
"""Longer than the silence within a p, t or k."""
SYLLABLE = 15
SHORTEST_INTERLUDE, INTERLUDE_SOUND = 2 * FRAMES, FRAMES // 2
"""An interlude is music, laughter or the like: a time with no voice, and this much sound in it."""
SHORTEST_UTTERANCE = 55
"""Between two interludes, a shorter voice is more often a note of the music."""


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


def without_stray_voice(voice: BoolArray, sound: BoolArray) -> BoolArray:
    """Drop each mere moment of voice that interludes set apart."""
    kept = voice.copy()
    if len(passages := cut_passages(voice, sound)) > 1:
        for passage in passages:
            kept[passage] &= voice[passage].sum() >= SHORTEST_UTTERANCE
    return kept


def cut_passages(voice: BoolArray, sound: BoolArray) -> list[slice]:
    """Cut a recording before and after each interlude."""
    edges = {0, len(voice)}
    for start, end in stretches(~maximum_filter1d(voice, 2 * MARGIN + 1)).tolist():
        is_long = end - start + 2 * MARGIN >= SHORTEST_INTERLUDE
        if is_long and sound[start:end].sum() >= INTERLUDE_SOUND:
            edges |= {start, end}
    return [slice(start, end) for start, end in pairwise(sorted(edges))]


def cut_chunks(level: FloatArray, sound: BoolArray) -> list[slice]:
    """Cover all sound with stretches of frames that fit Whisper's 30 s, cut at quiet moments."""
    quiet, heard = uniform_filter1d(level, 2 * MARGIN + 1), np.flatnonzero(sound)
    chunks, end = [], 0
    while (first := np.searchsorted(heard, end)) < len(heard):
        start = max(heard[first] - MARGIN, end)
        end = len(level)
        if end - start > LONGEST_CHUNK:
            longest = min(LONGEST_CHUNK, end - start - SHORTEST_REST)
            end = start + longest - quiet[start:][longest:SHORTEST_CHUNK:-1].argmin()
        last = heard[np.searchsorted(heard, end) - 1]
        chunks.append(slice(int(start), int(min(last + 1 + MARGIN, end))))
    return chunks


def halve_chunk(chunk: slice, level: FloatArray, sound: BoolArray) -> list[slice]:
    """Cut at the quietest moment of the middle half. A part with no sound is left out."""
    quiet = uniform_filter1d(level[chunk], 2 * MARGIN + 1)
    quarter = len(quiet) // 4
    cut = chunk.start + quarter + int(quiet[quarter:-quarter].argmin())
    return [part for part in (slice(chunk.start, cut), slice(cut, chunk.stop)) if sound[part].any()]


def trim_words(words: pd.DataFrame, sound: BoolArray) -> pd.DataFrame:
    """Shrink each word to the longest stretch of sound within it.

    Whisper gives every pause to a word, most often to the one after it. That goes for a song or a
    laugh as well, so a stretch too long for the word gives way to a later one.
    """
    spans = (words[["onset", "offset"]].to_numpy() * FRAMES).round().astype(int)
    for span, word in zip(spans, words.word, strict=True):
        if len(sounds := stretches(sound[span[0] : span[1]])):
            lengths = np.diff(sounds)[:, 0]
            best = lengths.argmax()
            while lengths[best] > _slowest(word) and (lengths[best + 1 :] >= SYLLABLE).any():
                best += 1 + lengths[best + 1 :].argmax()
            span[:] = span[0] + sounds[best]
    return words.assign(onset=spans[:, 0] / FRAMES, offset=spans[:, 1] / FRAMES)


def _slowest(word: str) -> int:
    """The frames that a word takes in slow speech. A digit or a CJK character takes longer."""
    wide = sum(own.isdigit() or east_asian_width(own) == "W" for own in word)
    return 40 + 10 * len(letters(word)) + 30 * wide
