"""Where one subject's scan of one story lies in the stimulus."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexicortex.stimulus.timing import Timing


@dataclass(frozen=True)
class Run:
    """The rows that feature sets are resampled to. A story's repeats share them.

    Attributes
    ----------
    timing : of the rows that are kept
    trim : the volumes that were dropped from the start and from the end
    """

    subject: str
    story: str
    timing: Timing
    trim: Sequence[int] = (0, 0)
