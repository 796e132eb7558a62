"""Feature sets that a language model should beat."""

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray
from lexicortex.stimulus.timing import Timing

PAUSE_SECONDS, LONGEST_GAP = 0.25, 3


def word_rate(words: pd.DataFrame, timing: Timing, n_trs: int) -> FloatArray:
    """The number of words in each TR, Lanczos-filtered, in the shape (n_trs, 1)."""
    return timing.resample(words, np.ones((len(words), 1)), n_trs).astype(np.float32)


def speech_timing(words: pd.DataFrame, timing: Timing, n_trs: int) -> FloatArray:
    """The rate and length of words and of the pauses around them, in the shape (n_trs, 8)."""
    duration = (words.offset - words.onset).to_numpy()
    gaps = np.clip(words.onset.to_numpy()[1:] - words.offset.to_numpy()[:-1], 0, LONGEST_GAP)
    around = np.column_stack([np.insert(gaps, 0, 1), np.append(gaps, 1)])
    paused = (around > PAUSE_SECONDS).astype(float)
    lengths = [duration, np.log(duration + 0.02), words.word.str.len()]
    values = np.column_stack([np.ones(len(words)), *lengths, around, paused])
    return timing.resample(words, values, n_trs).astype(np.float32)


OF_WORDS = {"word_rate": word_rate, "timing": speech_timing}
