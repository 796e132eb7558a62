"""Where one subject's scan of one story lies in the stimulus."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexicortex.stimulus.timing import Timing


@dataclass(frozen=True)
class Run:
    """The rows that feature sets are resampled to. A story's repeats share them.

    Attributes
    ----------
    timing : of the rows that are kept
    first_row : where they begin in a scan that has the config's ``start``, and is not trimmed
    """

    subject: str
    story: str
    timing: Timing
    first_row: float = 0


class Cut(NamedTuple):
    """The second of audio at which a run's file begins, and the volumes to drop at each end."""

    start: float
    trim: Sequence[int]
