"""Passages that a test side shares with its training side, and that so are not unseen."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np

from lexicortex.arrays import IntArray
from lexicortex.protocols.protocol import Split
from lexicortex.stimulus.spelling import letters

PASSAGE_WORDS = 10
MOST_SHARED = 0.2
"""Two transcripts of one recording, with 7% of their words wrong, still share half."""


class Passages(NamedTuple):
    """A hash of each run of words in a story."""

    hashes: IntArray

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        spelt = [letters(word) for word in words]
        starts = range(len(spelt) - PASSAGE_WORDS + 1)
        hashes = [hash(tuple(spelt[start : start + PASSAGE_WORDS])) for start in starts]
        return cls(np.array(hashes, np.int64))

    def within(self, at: IntArray, rows: IntArray) -> IntArray:
        """Those that start in some rows, where ``at`` has the row of each word."""
        return self.hashes[np.isin(at[: len(self.hashes)], rows)]


def heard_in_training(
    split: Split, passages: Mapping[str, Passages], at: Mapping[str, IntArray]
) -> list[str]:
    """The training stories that hold much of the test side's words, if together they do."""
    last, stories = len(split.runs) - 1, [run.story for run in split.runs]
    tested = passages[stories[last]].within(at[stories[last]], split.test.within(last))
    # Each passage counts once, so a refrain is no copy.
    shared = {
        story: np.intersect1d(tested, passages[story].within(at[story], split.train.within(number)))
        for number, story in enumerate(stories)
    }
    if len(np.unique(np.concatenate(list(shared.values())))) <= MOST_SHARED * len(tested):
        return []
    most = max(map(len, shared.values()))
    return [story for story, own in shared.items() if 2 * len(own) >= most]
