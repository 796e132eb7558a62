"""How far one transcript is from another, in its words and in their times."""

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from lexicortex.stimulus.spelling import letters
from lexicortex.stimulus.timing import Timing


def compare_words(words: pd.DataFrame, reference: pd.DataFrame, timing: Timing) -> dict[str, float]:
    """The word error rate, and for the words that match, their onset error and TR.

    Case and punctuation do not count, and a hyphen counts as a space.
    """
    (ours, our_rows), (theirs, their_rows) = _spelled(words), _spelled(reference)
    edits = Levenshtein.editops(theirs, ours)
    matches = [(m.a + i, m.b + i) for m in edits.as_matching_blocks() for i in range(m.size)]
    # The later parts of a hyphenated word have no time of their own.
    pairs = [
        (their_rows[a], our_rows[b]) for a, b in matches if min(their_rows[a], our_rows[b]) >= 0
    ]
    right, found = (
        own.iloc[[pair[i] for pair in pairs]] for i, own in enumerate((reference, words))
    )
    errors = pd.Series(np.abs(found.onset.to_numpy() - right.onset.to_numpy()))
    return {
        "word_error_rate": len(edits) / max(len(theirs), 1),
        "median_onset_error": errors.median(),
        "onset_error_90": errors.quantile(0.9),
        "same_tr": pd.Series(timing.rows(found) == timing.rows(right), dtype=float).mean(),
    }


def _spelled(words: pd.DataFrame) -> tuple[list[str], list[int]]:
    spelled, rows = [], []
    for row, word in enumerate(words.word):
        for place, part in enumerate(filter(None, map(letters, word.replace("-", " ").split()))):
            spelled.append(part)
            rows.append(-1 if place else row)
    return spelled, rows
