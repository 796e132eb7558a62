"""Protocols: which rows train a mapping, which choose its settings, and which test it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexicortex.arrays import Fold, IntArray, Rows
from lexicortex.errors import InputError

PAPER_FOLDS = 3
MIN_ROWS = 5


class Run(NamedTuple):
    """The ``mean``, ``odd`` or ``even`` average of the responses to a story."""

    story: str
    part: str = "mean"


@dataclass(frozen=True)
class Split:
    """Runs laid end to end, and the rows on each side. ``folds`` count within the training rows."""

    runs: Sequence[Run]
    train: Rows
    test: Rows
    folds: Sequence[Fold]

    def tested(self, run: int) -> IntArray | None:
        """The test block of a run that is on both sides."""
        block = self.test.within(run)
        return block if len(block) and len(self.train.within(run)) else None


@dataclass(frozen=True)
class Design:
    """What a protocol needs to know of a study.

    Attributes
    ----------
    test_story : str
    gap : int
        TRs left out between the two sides, where they come from one story.
    blocks : int
        Test blocks under ``heldout_time``.
    folds : int
        Folds within the training side under the held-out protocols.
    validation : float
        If not 0, there is one fold only, which validates on this last share of the training rows.
    """

    test_story: str
    gap: int = 8
    blocks: int = 3
    folds: int = 5
    validation: float = 0

    def time_folds(self, times: IntArray, n_blocks: int, gap: int) -> list[Fold]:
        """The folds within a training side, as stretches of time."""
        if not self.validation:
            return time_blocks(times, n_blocks, gap)
        first = min(round(len(times) * (1 - self.validation)), len(times) - 1)
        train = np.flatnonzero(times < times[first] - gap)
        if min(len(train), len(times) - first) < MIN_ROWS:
            raise InputError(
                f"{len(times)} training TRs are too few to validate on {self.validation:.0%} of "
                f"them, after a gap of {gap} TRs. Use a longer story, or change bilstm.validation."
            )
        return [(train, np.arange(first, len(times)))]


def repeat_split(lengths: Mapping[str, int], design: Design) -> list[Split]:
    """The paper's: train on the odd repeats and test on the even ones, then the reverse.

    Both sides have the same stimulus.
    """
    story, n_trs = design.test_story, lengths[design.test_story]
    runs = np.repeat([0, 1], n_trs)
    train, test = (Rows(np.flatnonzero(runs == side), runs) for side in (0, 1))
    folds = design.time_folds(train.index, PAPER_FOLDS, gap=0)
    orders = [("odd", "even"), ("even", "odd")]
    return [Split([Run(story, a), Run(story, b)], train, test, folds) for a, b in orders]


def heldout_time(lengths: Mapping[str, int], design: Design) -> list[Split]:
    """Test on each block of the test story in turn, after training on the rest of it."""
    story = design.test_story
    runs = np.zeros(lengths[story], int)
    return [
        Split(
            [Run(story)],
            Rows(train, runs),
            Rows(test, runs),
            design.time_folds(train, design.folds, design.gap),
        )
        for train, test in time_blocks(np.arange(len(runs)), design.blocks, design.gap)
    ]


def heldout_story(lengths: Mapping[str, int], design: Design) -> list[Split]:
    """Test on the test story after training on all others, with whole stories in each fold."""
    # Sorted, so that the folds do not depend on the order of the config's list.
    training = sorted(story for story in lengths if story != design.test_story)
    stories = [*training, design.test_story]
    runs = np.repeat(np.arange(len(stories)), [lengths[story] for story in stories])
    train, test = np.flatnonzero(runs < len(training)), np.flatnonzero(runs == len(training))
    folds: list[Fold]
    if len(training) == 1 or design.validation:
        folds = design.time_folds(train, design.folds, design.gap)
    else:
        fold = runs[train] % design.folds
        folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
    return [Split([Run(story) for story in stories], Rows(train, runs), Rows(test, runs), folds)]


def time_blocks(times: IntArray, n_blocks: int, gap: int) -> list[Fold]:
    """Hold out each of ``n_blocks`` stretches, and train on what is over ``gap`` TRs from it."""
    folds: list[Fold] = []
    for block in np.array_split(np.arange(len(times)), n_blocks):
        if len(block) >= MIN_ROWS:
            far = (times < times[block[0]] - gap) | (times > times[block[-1]] + gap)
            if far.sum() >= MIN_ROWS:
                folds.append((np.flatnonzero(far), block))
    if len(folds) < n_blocks:
        raise InputError(
            f"{len(times)} TRs are too few for {n_blocks} blocks with a gap of {gap} TRs. "
            "Use a longer story, or lower heldout.blocks, heldout.folds or heldout.margin."
        )
    return folds


PROTOCOLS: dict[str, Callable[[Mapping[str, int], Design], list[Split]]] = {
    "repeat_split": repeat_split,
    "heldout_time": heldout_time,
    "heldout_story": heldout_story,
}


def dependence(protocol: str, n_splits: int) -> float:
    """The variance of a mean score, over what it would be if its splits were independent.

    Under ``heldout_time`` each test block trains the other splits, so a chance likeness of two
    blocks counts twice, which at most doubles the variance. That r ignores the size of each
    split's prediction takes some of this back, by an amount that simulated nulls gave.
    """
    return 2 - 1 / (2 * n_splits) if protocol == "heldout_time" else 1
