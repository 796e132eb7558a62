"""Tables with named columns, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lexicortex.errors import InputError
from lexicortex.storage.tsv import restore_text

SEPARATORS = ("\t", ",", ";", "|", " ")
HEADER_LINES = 100
NOT_UTF8 = "is not UTF-8 text. Save it again in UTF-8, which a spreadsheet calls CSV UTF-8."
type Headings = Mapping[str, tuple[str, ...]]
"""For each column, the headings that it may have, in lower case and the likeliest first."""


def read_columns(path: Path, wanted: Headings) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The heading found for each wanted column, and each line's number and cells in them."""
    lines = read_text(path).split("\n")
    first, separator, header = find_header(lines, wanted, path)
    columns = [_column(header, names, path) for names in wanted.values()]
    rows = split_rows(lines, first + 1, separator, len(header), path)
    return [header[c] for c in columns], [(n, [cells[c] for c in columns]) for n, cells in rows]


def read_records(
    path: Path, possible: Headings, required: Sequence[str]
) -> list[tuple[int, dict[str, str]]]:
    """Each line's number, and its cells in those of the columns that the table has."""
    lines = read_text(path).split("\n")

    def has(header: Sequence[str]) -> list[str]:
        return [key for key, names in possible.items() if {*names} & {*header}]

    needed = {key: possible[key] for key in required}
    first, separator, header = find_header(lines, needed, path, lambda own: len(has(own)))
    columns = {key: _column(header, possible[key], path) for key in has(header)}
    rows = split_rows(lines, first + 1, separator, len(header), path)
    return [(n, {key: cells[place] for key, place in columns.items()}) for n, cells in rows]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} {NOT_UTF8}") from error


def counts(cells: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2 and so on, or the same from 1."""
    return [*cells] in ([str(start + n) for n in range(len(cells))] for start in (0, 1))


def split_rows(
    lines: list[str], first: int, separator: str, width: int | None, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells from ``first`` on, as many as there are headings if any."""
    end = first
    for start in range(first, len(lines)):
        if start < end:
            continue
        number, end = start + 1, _end_of_row(lines, start, separator, width)
        cells = split_line(line := " ".join(lines[start:end]), separator)
        if width is not None and len(cells) != width:
            if any(cells[width:]):
                raise InputError(
                    f"{path}, line {number}: found {len(cells)} cells under {width} headings. "
                    f"Put quotes around any cell that holds {separator!r}."
                )
            cells = (cells + [""] * width)[:width]
        yield number, [*map(restore_text, cells)] if "'" in line else cells


def _end_of_row(lines: list[str], start: int, separator: str, width: int | None) -> int:
    """A quoted cell may hold line breaks. Two whole rows that each have a lone mark stay two."""
    if width and lines[start].count('"') % 2:
        ends = (n for n, own in enumerate(lines[start + 1 : start + 10]) if own.count('"') % 2)
        own = lines[start : start + next(ends, -1) + 2]
        is_broken = any(len(split_line(line, separator)) < width for line in (own[0], own[-1]))
        if is_broken and len(split_line(" ".join(own), separator)) == width:
            return start + len(own)
    return start + 1


def split_line(line: str, separator: str) -> list[str]:
    """Split one line by itself, so that a lone quotation mark cannot swallow the rows below."""
    if separator == " ":
        line = " ".join(line.split())
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            cells = next(
                csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
            )
    return [cell.strip() for cell in cells]


def find_header(
    lines: list[str],
    wanted: Headings,
    path: Path,
    n_known: Callable[[list[str]], int] | None = None,
) -> tuple[int, str, list[str]]:
    """The first line that names every column, its separator, and its headings."""
    for number, line in enumerate(lines[:HEADER_LINES]):
        for separator in SEPARATORS:
            header = [
                re.sub(r"\s*[(\[]s[)\]]$", "", c.lower()) for c in split_line(line, separator)
            ]
            header = [re.sub(r"[ -]+", "_", heading) for heading in header]
            if separator == " " and len(header) != (n_known(header) if n_known else len(wanted)):
                continue  # a title that mentions the columns
            if all(set(names) & set(header) for names in wanted.values()):
                return number, separator, header
    *others, last = wanted
    raise InputError(
        f"{path} has no header with the column{'s' * bool(others)} "
        f"{' and '.join(filter(None, [', '.join(others), last]))}. "
        f"It starts with {lines[0][:80]!r}. Add the header, or rename the columns."
    )


def _column(header: list[str], names: tuple[str, ...], path: Path) -> int:
    name = next(name for name in names if name in header)
    if header.count(name) > 1:
        raise InputError(f"{path} has two columns named {name!r}. Remove or rename one.")
    return header.index(name)
