"""Tables of words and times."""

from collections.abc import Iterator
from pathlib import Path

from lexicortex.delimited import read_columns
from lexicortex.errors import InputError

COLUMNS = {"word": ("word", "text"), "onset": ("onset", "start"), "offset": ("offset", "end")}


def read_word_table(path: Path) -> Iterator[tuple[str, float, float]]:
    """Yield the word, onset and offset of each row that has a word."""
    rows = [(number, cells) for number, cells in read_columns(path, COLUMNS) if cells[0]]
    # A comma is a decimal mark only where no time has a point: 1,234 beside 999.5 is ambiguous.
    mark = "." if any("." in onset + offset for _, (_, onset, offset) in rows) else ","
    for number, (word, onset, offset) in rows:
        try:
            yield word, float(onset.replace(mark, ".")), float(offset.replace(mark, "."))
        except ValueError:
            raise InputError(
                f"{path}, line {number}: {word!r} has the times {onset!r} and {offset!r}. "
                "Expected two plain numbers of seconds, such as 12.5 and 12.84."
            ) from None
