"""Words and their times, and the TRs that they fall in."""

from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.words import read_words

__all__ = ["Timing", "read_words"]
