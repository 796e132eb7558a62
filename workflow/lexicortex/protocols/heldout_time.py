"""Held-out blocks of one story."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lexicortex.arrays import Rows
from lexicortex.protocols.protocol import Average, HeldOut, Split, time_blocks


@dataclass(frozen=True, kw_only=True)
class HeldOutTime(HeldOut):
    """Test on each of the test story's ``blocks`` in turn, after training on the rest of it."""

    name = "heldout_time"
    label = "held-out blocks of the story"

    blocks: int = 3

    def split(self, lengths: Mapping[str, int]) -> list[Split]:
        runs = np.zeros(lengths[self.test_story], int)
        return [
            Split(
                [Average(self.test_story)],
                Rows(train, runs),
                Rows(test, runs),
                self.time_folds(train, self.folds, self.gap),
            )
            for train, test in time_blocks(np.arange(len(runs)), self.blocks, self.gap)
        ]

    @property
    def n_splits(self) -> int:
        return self.blocks

    @classmethod
    def dependence(cls, n_splits: int) -> float:
        """Each test block trains the other splits, so a chance likeness of two counts twice.

        That at most doubles the variance. That r ignores the size of each split's prediction takes
        some of this back, by an amount that simulated nulls gave.
        """
        return 2 - 1 / (2 * n_splits)
