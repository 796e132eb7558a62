"""Tables of numbers with a header or without, as analysis programs and spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.storage.delimited import HEADER_LINES, counts, read_text, split_line, split_rows

COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")
"""A spreadsheet's #N/A starts no comment."""
DECIMAL = re.compile(r"-?\d+[.,]\d+(e.*)?", re.IGNORECASE)
WHOLE = re.compile(r"\d{1,9}", re.ASCII)
UNLIKELY_ASCENT = 8
"""So many whole numbers in a row do not ascend by chance."""


@dataclass(frozen=True)
class NumberTable:
    """Its cells as text.

    Attributes
    ----------
    header : empty if there is none
    rows : each line's number and cells
    gaps : the lines among them that hold separators alone
    """

    header: list[str]
    rows: list[tuple[int, list[str]]]
    gaps: list[int]

    def columns(self) -> list[Sequence[str]]:
        return list(zip(*(cells for _, cells in self.rows), strict=True))


def read_numbers(path: Path, n_rows: int | None = None) -> NumberTable:
    """The header lies above the rows, perhaps after a ``#``. ``n_rows`` helps to tell it apart."""
    text = read_text(path).split("\n")
    lines = ["" if COMMENT.match(line) else line for line in text]
    filled = [line for line in lines if re.search(r"[^\s,;|]", line)]
    sample = filled[len(filled) * 3 // 4].strip() if filled else ""
    # Under semicolons, commas are decimal marks.
    separator = next((mark for mark in "\t;|, " if mark in sample), "\t")
    top = [split_line(line, separator) for line in lines[: 2 * HEADER_LINES]]
    typical = split_line(filled[len(filled) * 3 // 4], separator) if filled else []
    first = next((n for n, cells in enumerate(top) if _is_data(cells, typical)), None)
    if first is None:
        return NumberTable([], [], [])
    width = Counter(len(cells) for cells in top[first:] if any(cells)).most_common(1)[0][0]
    if len(top[first]) == width - 1 and _ascend(top[first]) and len(filled) > 2:
        first += 1  # numbers as headings, with none for the rows
    every = list(split_rows(lines, first, separator, width, path))
    rows = [row for row in every if any(row[1])]
    # With spaces between values, nothing shows which one a short row lacks.
    for n, cells in (row for row in rows if separator == " " and not row[1][-1]):
        raise InputError(
            f"{path}, line {n} has {sum(map(bool, cells))} values, and other lines have {width}. "
            "Write n/a for a missing one."
        )
    gaps = [
        n for n, cells in every if not any(cells) and lines[n - 1].strip(" ") and n < rows[-1][0]
    ]
    header = _header_above(top[:first], rows[0][1])
    if not header and _numbers_the_columns(rows, n_rows, path):
        header = rows.pop(0)[1]
    header = header or _commented(text[:first], separator, width)
    is_titled = len([*filter(None, header)]) < 2 and any(map(any, top[:first]))
    is_indexed = bool(header) and counts([cells[0] for _, cells in rows])
    if is_titled and not is_indexed and (separator, width) == (",", 2) and "." not in sample:
        raise InputError(
            f"{path}, line {first + 1}: {lines[first]!r} may be one number or two. "
            "Use decimal points, or give each column a heading."
        )
    return NumberTable(header, rows, gaps)


def as_number(cell: str) -> float | None:
    """NaN for a missing value, and None for text."""
    try:
        return float("nan" if cell.lower() in ("", "n/a", "na") else cell.replace(",", "."))
    except ValueError:
        return None


def as_numbers(cells: Sequence[str]) -> FloatArray | None:
    """`as_number` of each, or None if any is text."""
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        numbers = [*map(as_number, cells)]
        return None if None in numbers else np.array(numbers)


def _is_data(cells: list[str], typical: list[str]) -> bool:
    """No heading is a decimal number, so a row of those is data even if one cell is text."""
    kinds = [as_number(cell) is not None for cell in cells if cell]
    texts = [n for n, cell in enumerate(cells) if as_number(cell) is None]
    if any(kinds) and all(as_number("".join(typical[n:][:1])) is None for n in texts):
        return True
    return any(map(DECIMAL.fullmatch, cells)) and 2 * sum(kinds) >= sum(map(bool, typical)) > 1


def _header_above(lines: list[list[str]], row: list[str]) -> list[str]:
    """The nearest line that names each column, though pandas and R name none for the rows."""
    for cells in reversed(lines):
        cells = ["", *cells] if len(cells) == len(row) - 1 and row[0] in ("0", "1") else cells
        named = [cell for cell in cells if cell]
        fits = len(cells) >= len(row) and all(a or not b for a, b in zip(cells[1:], row[1:]))  # noqa: B905
        # Units repeat, and a title fills the first cell alone.
        if fits and 2 * len(set(named)) > len(named) and not any(cells[len(row) :]):
            return (cells + [""] * len(row))[: len(row)]
    return []


def _commented(lines: list[str], separator: str, width: int) -> list[str]:
    for line in filter(COMMENT.match, reversed(lines)):
        names = line.replace("#", " ").strip()
        for cells in (split_line(names, separator), names.split()):
            if len(cells) == width and all(cells):
                return cells
    return []


def _numbers_the_columns(rows: list[tuple[int, list[str]]], n_rows: int | None, path: Path) -> bool:
    """Whether the first row is a header such as 0, 1, 2, or the labels of an atlas."""
    (line, first), second = rows[0], rows[-1][1]
    first, second = ([cell for cell in cells if cell] for cells in (first, second))
    if n_rows is not None:
        return counts(first) and len(rows) == n_rows + 1
    if len(rows) < 2 or not _ascend(first):
        return False
    has_fractions = not all(WHOLE.fullmatch(cell.lstrip("-")) for cell in second)
    if len(first) > 2:
        by_order = len(first) >= UNLIKELY_ASCENT and not _ascend(second)
        return has_fractions or counts(first) or by_order
    if has_fractions and counts(first) and rows[0][1][0]:
        raise InputError(
            f"{path}, line {line}: {' and '.join(first)} may be a header or data. Give each column "
            "a name, or remove the header."
        )
    return counts(first) and not rows[0][1][0]


def _ascend(cells: list[str]) -> bool:
    return all(map(WHOLE.fullmatch, cells)) and all(int(a) < int(b) for a, b in pairwise(cells))
