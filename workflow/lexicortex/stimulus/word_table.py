"""Tables of words and times, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from lexicortex.errors import InputError

COLUMNS = {"word": ("word", "text"), "onset": ("onset", "start"), "offset": ("offset", "end")}
SEPARATORS = ("\t", ",", ";", "|", " ")


def read_word_table(path: Path) -> Iterator[tuple[str, float, float]]:
    """Yield the word, onset and offset of each row that has a word."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV or TSV in UTF-8.") from error
    first, separator, header = _find_header(lines, path)
    columns = [_column(header, names, path) for names in COLUMNS.values()]

    rows = []
    for number, line in enumerate(lines[first + 1 :], start=first + 2):
        cells = _split(line, separator)
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {number}: found {len(cells)} cells under {len(header)} headings. "
                f"Put quotes around any cell that holds {separator!r}."
            )
        word, onset, offset = (cells[column] if column < len(cells) else "" for column in columns)
        if word:
            rows.append((number, word, onset, offset))

    # A comma is a decimal mark only where no time has a point: 1,234 beside 999.5 is ambiguous.
    mark = "." if any("." in onset + offset for *_, onset, offset in rows) else ","
    for number, word, onset, offset in rows:
        try:
            yield word, float(onset.replace(mark, ".")), float(offset.replace(mark, "."))
        except ValueError:
            raise InputError(
                f"{path}, line {number}: {word!r} has the times {onset!r} and {offset!r}. "
                "Expected two plain numbers of seconds, such as 12.5 and 12.84."
            ) from None


def _split(line: str, separator: str) -> list[str]:
    """Split one line by itself, so that a lone quotation mark cannot swallow the rows below."""
    line = line.strip() if separator == " " else line
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The first line that names all three columns, its separator, and its headings."""
    for number, line in enumerate(lines[:100]):
        for separator in SEPARATORS:
            header = [re.sub(r"\s*[(\[]s[)\]]$", "", c.lower()) for c in _split(line, separator)]
            if separator == " " and len(header) != len(COLUMNS):
                continue  # a title that mentions the columns
            if all(set(names) & set(header) for names in COLUMNS.values()):
                return number, separator, header
    raise InputError(
        f"{path} has no header with the columns word, onset and offset. "
        f"It starts with {lines[0][:80]!r}. Add the header, or rename the columns."
    )


def _column(header: list[str], names: tuple[str, ...], path: Path) -> int:
    name = next(name for name in names if name in header)
    if header.count(name) > 1:
        raise InputError(f"{path} has two columns named {name!r}. Remove or rename one.")
    return header.index(name)
