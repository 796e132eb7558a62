"""Tables with named columns, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lexicortex.errors import InputError

SEPARATORS = ("\t", ",", ";", "|", " ")
Headings = Mapping[str, tuple[str, ...]]
"""For each column, the headings that it may have, in lower case and the likeliest first."""


def read_columns(path: Path, wanted: Headings) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each line below the header, and its cells in the wanted columns."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV or TSV in UTF-8.") from error
    first, separator, header = _find_header(lines, wanted, path)
    columns = [_column(header, names, path) for names in wanted.values()]

    for number, line in enumerate(lines[first + 1 :], start=first + 2):
        cells = _split(line, separator)
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {number}: found {len(cells)} cells under {len(header)} headings. "
                f"Put quotes around any cell that holds {separator!r}."
            )
        yield number, [cells[column] if column < len(cells) else "" for column in columns]


def _split(line: str, separator: str) -> list[str]:
    """Split one line by itself, so that a lone quotation mark cannot swallow the rows below."""
    line = line.strip() if separator == " " else line
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _find_header(lines: list[str], wanted: Headings, path: Path) -> tuple[int, str, list[str]]:
    """The first line that names every column, its separator, and its headings."""
    for number, line in enumerate(lines[:100]):
        for separator in SEPARATORS:
            header = [re.sub(r"\s*[(\[]s[)\]]$", "", c.lower()) for c in _split(line, separator)]
            if separator == " " and len(header) != len(wanted):
                continue  # a title that mentions the columns
            if all(set(names) & set(header) for names in wanted.values()):
                return number, separator, header
    *others, last = wanted
    raise InputError(
        f"{path} has no header with the columns {', '.join(others)} and {last}. "
        f"It starts with {lines[0][:80]!r}. Add the header, or rename the columns."
    )


def _column(header: list[str], names: tuple[str, ...], path: Path) -> int:
    name = next(name for name in names if name in header)
    if header.count(name) > 1:
        raise InputError(f"{path} has two columns named {name!r}. Remove or rename one.")
    return header.index(name)
