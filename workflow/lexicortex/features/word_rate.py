"""The number of words in each TR."""

from typing import TYPE_CHECKING

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.features.feature_set import WordControl

if TYPE_CHECKING:
    import pandas as pd


class WordRate(WordControl):
    name = "word_rate"

    @staticmethod
    def values(words: pd.DataFrame) -> FloatArray:
        return np.ones((len(words), 1))
