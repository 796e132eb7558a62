"""A file of words, and the choices that its content may leave open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from lexicortex.stimulus.words import Reading

SECONDS = {"s": 1.0, "ms": 1e-3}


@dataclass(frozen=True)
class WordFile:
    """Whatever is not given follows from the file.

    Attributes
    ----------
    tier : the names of the tiers that hold the words
    columns : for ``word``, ``onset``, ``offset``, ``duration`` or ``section``, its heading or its
        place from 1
    section : the one to read, of several in a table
    unit : of the times: ``s``, ``ms``, or the samples in a second
    """

    path: Path
    tier: Sequence[str] = ()
    columns: Mapping[str, str | int] = field(default_factory=dict)
    section: str | None = None
    unit: str | float | None = None

    def __str__(self) -> str:
        return str(self.path) if self.section is None else f"section {self.section} of {self.path}"

    def seconds(self, stated: str = "s") -> float:
        """The length of one unit of time. The file's own word counts if none was given."""
        unit = self.unit or stated
        return SECONDS[unit] if isinstance(unit, str) else 1 / unit

    def reading(self) -> Reading:
        from lexicortex.stimulus.words import read_word_file  # planning does without pandas

        return read_word_file(self)

    def read(self, *, lowercase: bool = False) -> pd.DataFrame:
        words = self.reading().words
        return words.assign(word=words.word.str.lower()) if lowercase else words
