"""A held-out story."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lexicortex.arrays import Fold, Rows
from lexicortex.protocols.protocol import Average, HeldOut, Split


@dataclass(frozen=True, kw_only=True)
class HeldOutStory(HeldOut):
    """Test on the test story after training on all others, with whole stories in each fold."""

    name = "heldout_story"
    label = "a held-out story"
    spans_stories = True

    def split(self, lengths: Mapping[str, int]) -> list[Split]:
        # Sorted, so that the folds do not depend on the order of the config's list.
        training = sorted(story for story in lengths if story != self.test_story)
        stories = [*training, self.test_story]
        runs = np.repeat(np.arange(len(stories)), [lengths[story] for story in stories])
        train, test = np.flatnonzero(runs < len(training)), np.flatnonzero(runs == len(training))
        folds: list[Fold]
        if len(training) == 1 or self.validation:
            folds = self.time_folds(train, self.folds, self.gap)
        else:
            own = runs[train] % self.folds
            folds = [(np.flatnonzero(own != k), np.flatnonzero(own == k)) for k in np.unique(own)]
        return [Split([*map(Average, stories)], Rows(train, runs), Rows(test, runs), folds)]
