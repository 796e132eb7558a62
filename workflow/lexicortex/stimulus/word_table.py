"""Tables of words and times, BIDS events among them."""

import math
from collections.abc import Iterator
from pathlib import Path

from lexicortex.errors import InputError
from lexicortex.storage.delimited import read_columns

COLUMNS = {
    "word": ("word", "text"),
    "onset": ("onset", "start"),
    "offset": ("offset", "end", "duration"),
}


def read_word_table(path: Path) -> Iterator[tuple[str, float, float]]:
    """Yield the word, onset and offset of each row that has a word."""
    headings, rows = read_columns(path, COLUMNS)
    is_events = headings[-1] == "duration"
    # BIDS writes n/a for the word of any other event.
    rows = [row for row in rows if row[1][0] not in (("", "n/a") if is_events else ("",))]
    # A comma is a decimal mark only where no time has a point: 1,234 beside 999.5 is ambiguous.
    mark = "." if any("." in onset + last for _, (_, onset, last) in rows) else ","
    total = 0.0
    for number, (word, *times) in rows:
        try:
            onset, last = (float(time.replace(mark, ".")) for time in times)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: {word!r} has the times {times[0]!r} and {times[1]!r}. "
                "Expected two plain numbers of seconds, such as 12.5 and 12.84."
            ) from None
        # A spreadsheet's row of totals would pass for a word that is spoken long after the end.
        if (
            number == rows[-1][0]
            and word.lower() == "total"
            and math.isclose(onset, total, rel_tol=1e-4)
        ):
            return
        total += onset
        yield word, onset, round(onset + last, 9) if is_events else last
