"""Mark the words of a draft that a person should listen to."""

import numpy as np
import pandas as pd

from lexicortex.arrays import BoolArray, stretches
from lexicortex.speech.pauses import FRAMES
from lexicortex.stimulus.spelling import letters

MIN_PROBABILITY = 0.5
SHORTEST_WORD, LONGEST_WORD = 0.02, 2.0
LONGEST_GAP = 1.0
LONGEST_PHRASE = 20


def flag_words(words: pd.DataFrame, sound: BoolArray) -> list[str]:
    """The flags of each word, joined by spaces. docs/transcripts.md says what each means."""
    heard = np.append(0, sound.cumsum()) / FRAMES
    onsets, offsets = (
        (words[["onset", "offset"]].to_numpy() * FRAMES).astype(int).T.clip(0, len(sound))
    )
    unexplained = heard[np.append(onsets, len(sound))] - heard[np.append(0, offsets)] > LONGEST_GAP
    gap = unexplained[:-1]
    gap[-1] |= unexplained[-1]
    durations = (words.offset - words.onset).round(3)
    flags = {
        "doubtful": words.probability < MIN_PROBABILITY,
        "gap": gap,
        "timing": ~durations.between(SHORTEST_WORD, LONGEST_WORD),
        "repeat": _repeated([letters(word) for word in words.word]),
    }
    return [
        " ".join(name for name, on in zip(flags, row, strict=True) if on)
        for row in zip(*flags.values(), strict=True)
    ]


def _repeated(words: list[str]) -> BoolArray:
    """Words that echo those just before them, for at least three words on end."""
    spelled, repeated = np.array(words), np.zeros(len(words), bool)
    for length in range(1, min(LONGEST_PHRASE + 1, len(words))):
        for start, end in stretches(spelled[length:] == spelled[:-length]):
            repeated[start + length : end + length] |= end - start >= max(length, 3)
    return repeated
