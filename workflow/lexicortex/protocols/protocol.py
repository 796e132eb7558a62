"""What every protocol has, and the splits that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from lexicortex.arrays import Fold, IntArray, Rows
from lexicortex.errors import InputError

MIN_ROWS = 5


class Average(NamedTuple):
    """The ``mean``, ``odd`` or ``even`` average of the responses to a story."""

    story: str
    part: str = "mean"


@dataclass(frozen=True)
class Split:
    """Runs laid end to end, and the rows on each side. ``folds`` count within the training rows."""

    runs: Sequence[Average]
    train: Rows
    test: Rows
    folds: Sequence[Fold]

    def tested(self, run: int) -> IntArray | None:
        """The test block of a run that is on both sides."""
        block = self.test.within(run)
        return block if len(block) and len(self.train.within(run)) else None


@dataclass(frozen=True, kw_only=True)
class Protocol(ABC):
    """A way to split one subject's stories. A study fills the fields that a subclass declares.

    Attributes
    ----------
    test_story : str
    validation : if not 0, there is one fold, which validates on this last share of training rows
    """

    name: ClassVar[str]
    label: ClassVar[str]
    """What it tests on."""
    held_out: ClassVar[bool] = True
    """Whether the test side is unseen stimulus. Only then are there statistics."""
    as_published: ClassVar[bool] = False
    """Whether mappings and metrics follow the paper, where a held-out test would do otherwise."""
    least_repeats: ClassVar[int] = 1
    """Of the test story."""
    tests_every_story: ClassVar[bool] = False
    spans_stories: ClassVar[bool] = False
    """Whether it needs several stories. A fit on one is too short to be scheduled by itself."""

    test_story: str
    validation: float = 0

    @abstractmethod
    def split(self, lengths: Mapping[str, int]) -> list[Split]:
        """``lengths`` has each story's TRs. A split's test rows lie in the last of its runs."""

    @property
    def n_splits(self) -> int:
        return 1

    @classmethod
    def dependence(cls, n_splits: int) -> float:
        """The variance of a mean score, over what it would be if its splits were independent."""
        return 1

    @classmethod
    def describe(cls) -> str:
        """How a mapping was tested, for a caption."""
        return f"tested on {cls.label} ({cls.name})"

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


@dataclass(frozen=True, kw_only=True)
class HeldOut(Protocol):
    """A protocol that tests on unseen stimulus.

    Attributes
    ----------
    gap : the TRs left out between two sides, where they come from one story
    folds : how many there are within the training side
    """

    gap: int = 8
    folds: int = 5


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
