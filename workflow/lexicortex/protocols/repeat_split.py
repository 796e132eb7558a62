"""The paper's protocol, whose two sides have the same stimulus."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lexicortex.arrays import Rows
from lexicortex.protocols.protocol import Average, Protocol, Split

PAPER_FOLDS = 3


@dataclass(frozen=True, kw_only=True)
class RepeatSplit(Protocol):
    """Train on the odd repeats and test on the even ones, then the reverse."""

    name = "repeat_split"
    label = "different repeats of the same stimulus"
    held_out, as_published, least_repeats = False, True, 2

    def split(self, lengths: Mapping[str, int]) -> list[Split]:
        story, runs = self.test_story, np.repeat([0, 1], lengths[self.test_story])
        train, test = (Rows(np.flatnonzero(runs == side), runs) for side in (0, 1))
        folds = self.time_folds(train.index, PAPER_FOLDS, gap=0)
        odd, even = Average(story, "odd"), Average(story, "even")
        return [Split(order, train, test, folds) for order in ([odd, even], [even, odd])]

    @property
    def n_splits(self) -> int:
        return 2

    @classmethod
    def describe(cls) -> str:
        return (
            f"trained and {super().describe()}. A mapping can memorise that stimulus, so read "
            "each model against the random control"
        )
