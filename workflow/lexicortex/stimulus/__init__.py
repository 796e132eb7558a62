"""Words and their times, and the TRs that they fall in."""

from typing import TYPE_CHECKING, Any

from lexicortex.stimulus.timing import Timing

if TYPE_CHECKING:
    from lexicortex.stimulus.words import read_words

__all__ = ["Timing", "read_words"]


def __getattr__(name: str) -> Any:
    """Import pandas only when asked: planning a study does without."""
    if name != "read_words":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lexicortex.stimulus.words import read_words

    return read_words
