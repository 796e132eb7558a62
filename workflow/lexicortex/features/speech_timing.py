"""The rate and the length of words, and of the pauses around them."""

from typing import TYPE_CHECKING

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.features.feature_set import WordControl

if TYPE_CHECKING:
    import pandas as pd

PAUSE_SECONDS, LONGEST_GAP = 0.25, 3


class SpeechTiming(WordControl):
    name = "timing"

    @staticmethod
    def values(words: pd.DataFrame) -> FloatArray:
        duration = (words.offset - words.onset).to_numpy()
        gaps = np.clip(words.onset.to_numpy()[1:] - words.offset.to_numpy()[:-1], 0, LONGEST_GAP)
        around = np.column_stack([np.insert(gaps, 0, 1), np.append(gaps, 1)])
        lengths = [duration, np.log(duration + 0.02), words.word.str.len()]
        return np.column_stack([np.ones(len(words)), *lengths, around, around > PAUSE_SECONDS])
