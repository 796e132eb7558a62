"""Tables with named columns, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lexicortex.errors import InputError
from lexicortex.storage.tsv import restore_text

SEPARATORS = ("\t", ",", ";", "|", " ")
DECIMAL = re.compile(r"-?\d+[.,]\d+(e.*)?")
type Headings = Mapping[str, tuple[str, ...]]
"""For each column, the headings that it may have, in lower case and the likeliest first."""


def read_columns(path: Path, wanted: Headings) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The heading found for each wanted column, and each line's number and cells in them."""
    lines = read_text(path).split("\n")
    first, separator, header = _find_header(lines, wanted, path)
    columns = [_column(header, names, path) for names in wanted.values()]
    rows = _rows(lines, first, separator, len(header), path)
    return [header[c] for c in columns], [(n, [cells[c] for c in columns]) for n, cells in rows]


def read_all_columns(path: Path, n_rows: int) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The headings of a table of numbers, in lower case, and each line's number and cells.

    The header is the first full row, or a line after ``#``. Without one, the columns are named 1,
    2, and so on. ``n_rows`` tells a header of such numbers from a first row of data.
    """
    text = read_text(path).split("\n")
    lines = ["" if line.lstrip().startswith("#") else line for line in text]
    last = next((line for line in reversed(lines) if line.strip()), "")
    # Under semicolons, commas are decimal marks.
    separator = next((mark for mark in "\t;|, " if mark in last.strip()), "\t")
    widths = [sum(map(bool, _split(line, separator))) for line in lines[:100]]
    first = widths.index(max(widths))
    header = _split(lines[first], separator)
    rows = [row for row in _rows(lines, first, separator, len(header), path) if any(row[1])]
    is_numbered = _counts([cell for cell in header if cell]) and len(rows) == n_rows
    # No heading is a decimal number, so such a row is data even if one of its cells is not.
    is_data = None not in map(as_number, header) or any(map(DECIMAL.fullmatch, header))
    if any(header) and is_data and not is_numbered:
        if separator == "," and len(header) == 2 and any(widths[:first]) and "." not in last:
            raise InputError(
                f"{path}, line {first + 1}: {lines[first]!r} may be one number or two. "
                "Use decimal points, or give each column a heading."
            )
        rows.insert(0, (first + 1, header))
        above = [cell for cell in _split(lines[first - 1] if first else "", separator) if cell]
        if len(above) == widths[first] - 1 > 0 and _counts([cells[0] for _, cells in rows]):
            header = ["", *above]  # pandas and R number the rows under no heading
        else:
            places = [str(place) if cell else "" for place, cell in enumerate(header, start=1)]
            header = _commented_header(text[:first], separator, widths[first]) or places
    return [cell.lower() for cell in header], rows


def as_number(cell: str) -> float | None:
    """NaN for a missing value, and None for text."""
    try:
        return float("nan" if cell.lower() in ("", "n/a", "na") else cell.replace(",", "."))
    except ValueError:
        return None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again, in UTF-8.") from error


def _counts(cells: list[str]) -> bool:
    return cells in ([str(start + n) for n in range(len(cells))] for start in (0, 1))


def _commented_header(lines: list[str], separator: str, width: int) -> list[str]:
    for line in reversed(lines):
        names = line.strip().removeprefix("#").strip()
        for cells in (_split(names, separator), names.split()):
            if "#" in line and len(cells) == width and all(cells):
                return cells
    return []


def _rows(
    lines: list[str], first: int, separator: str, width: int, path: Path
) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines[first + 1 :], start=first + 2):
        cells = _split(line, separator)
        if any(cells[width:]):
            raise InputError(
                f"{path}, line {number}: found {len(cells)} cells under {width} headings. "
                f"Put quotes around any cell that holds {separator!r}."
            )
        yield number, [restore_text(cell) for cell in (cells + [""] * width)[:width]]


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
