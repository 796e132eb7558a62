"""Scores of a decoded story, beside those of the same decoder without the right scan.

The decoder treats all times alike, so moving its words along the story gives what it says for a
scan that was moved. Each draw of the null moves them round by another amount, and keeps the word
times. So it has the decoder's own style, and as many words in every window.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.language_model import LanguageModel
from lexicortex.stimulus.spelling import bare
from lexicortex.text.metrics import Text, bertscores, bleu1, embed, meteor, rank_accuracies, wer

WINDOW = 20
"""In seconds. One starts every second, or for the slower metrics every half window."""
FEWEST_WINDOWS = 6


class Timed(NamedTuple):
    words: Sequence[str]
    times: FloatArray

    def windows(self, starts: FloatArray, shift: int = 0) -> list[Text]:
        """The words within each, after all have moved ``shift`` places earlier."""
        words = [*self.words[shift:], *self.words[:shift]]
        return [words[a:b] for a, b in np.searchsorted(self.times, [starts, starts + WINDOW]).T]

    @classmethod
    def of(cls, words: Sequence[str], times: FloatArray) -> Timed:
        """In order of time, in lower case, and without punctuation."""
        order = np.argsort(times := np.round(times, 3), kind="stable")
        return cls([bare(words[n]).lower() for n in order], times[order])


def window_starts(true: Timed, start: float, end: float, step: float) -> FloatArray:
    """Of those within the scan in which anything was said."""
    starts = np.arange(start, end - WINDOW + 1e-6, step)
    return starts[[bool(own) for own in true.windows(starts)]]


def score_text(
    true: Timed,
    decoded: Timed,
    span: tuple[float, float],
    scorer: LanguageModel | None,
    n_nulls: int,
) -> pd.DataFrame:
    """For each metric, a row for the ``decoder`` and one for its ``null``.

    The null's ``value``, ``low`` and ``high`` are the mean and the middle 95% of the draws that
    move the words by two windows or more. ``p`` counts all draws, since only all are exchangeable.
    """
    every, some = (window_starts(true, *span, step) for step in (1, WINDOW / 2))
    if len(some) < FEWEST_WINDOWS:
        raise InputError(f"text: the test story has words in too few windows of {WINDOW} s.")
    moves = np.arange(n_nulls + 1) / (n_nulls + 1)
    shifts = np.round(moves * len(decoded.words)).astype(int)
    is_far = np.minimum(moves, 1 - moves) >= min(2 * WINDOW / (span[1] - span[0]), 0.25)

    def mean_of(metric: Callable[[Text, Text], float], starts: FloatArray, shift: int) -> float:
        pairs = true.windows(starts), decoded.windows(starts, shift)
        return float(np.mean([*map(metric, *pairs, strict=True)]))

    plain = {"wer": (wer, every), "bleu1": (bleu1, every), "meteor": (meteor, some)}
    draws = {name: [*map(partial(mean_of, *own), shifts)] for name, own in plain.items()}
    if scorer:
        references = embed(scorer, true.windows(some))
        for shift in shifts:
            pairs = references, embed(scorer, decoded.windows(some, shift))
            for name, metric in {"bertscore": bertscores, "rank_accuracy": rank_accuracies}.items():
                draws.setdefault(name, []).append(float(np.nanmean(metric(*pairs))))
    rows: list[tuple[object, ...]] = []
    for name, own in draws.items():
        values, sign = np.array(own), -1 if name == "wer" else 1
        p, null = np.mean(sign * values >= sign * values[0]), values[is_far]
        rows.append(("decoder", name, values[0], np.nan, np.nan, p))
        rows.append(("null", name, null.mean(), *np.percentile(null, [2.5, 97.5]), np.nan))
    return pd.DataFrame(rows, columns=["system", "metric", "value", "low", "high", "p"])


def example_windows(true: Timed, decoded: Timed, span: tuple[float, float]) -> pd.DataFrame:
    """Windows that do not overlap, with both texts and their BLEU-1."""
    starts = window_starts(true, *span, WINDOW)
    texts = {"true": true.windows(starts), "decoded": decoded.windows(starts)}
    table = {"start": starts, "bleu1": [*map(bleu1, *texts.values(), strict=True)]}
    return pd.DataFrame(table | {name: [*map(" ".join, own)] for name, own in texts.items()})
