"""The names of regions: a line for each, or a table that may give each one's label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lexicortex.errors import InputError
from lexicortex.storage.delimited import HEADER_LINES, read_text, split_line, split_rows

PREFIX = r"((roi|region|parcel|label|node|target)[\W_]*)?"
NAME = [re.compile(PREFIX + own) for own in ("names?", "(region|roi|parcel|label|target)s?")]
INDEX = [re.compile(PREFIX + own) for own in ("(index|id|number|no\\.?)", "(label|value)")]
LABEL = re.compile(r"\d{1,9}(\.0)?", re.ASCII)


@dataclass(frozen=True)
class NameTable:
    """``labels`` is empty if the table has no column of them."""

    source: str
    names: Sequence[str]
    labels: Sequence[int] = ()

    def of(self, labels: Sequence[int], atlas: str) -> list[str]:
        """The names of an atlas's labels. Without labels of its own, it has them in order."""
        if not self.labels:
            return self.in_order(len(labels), f"{atlas} has {len(labels):,} labels")
        known = dict(zip(self.labels, self.names, strict=True))
        if unnamed := [label for label in labels if label not in known]:
            raise InputError(
                f"{self.source} has no name for the labels {unnamed[:10]} of {atlas}. Add them, or "
                "check that its indices are the atlas's own values, and do not count from 0."
            )
        return [known[label] for label in labels]

    def in_order(self, n_wanted: int, found: str) -> list[str]:
        """By label if it has any, and then without a background of 0 that is one too many."""
        by_label = sorted(zip(self.labels, self.names, strict=False))
        if len(by_label) == n_wanted + 1 and by_label[0][0] == 0:
            del by_label[0]
        if len(names := [name for _, name in by_label] or list(self.names)) != n_wanted:
            raise InputError(
                f"{self.source} has {len(names):,} names, from {names[0]!r} to {names[-1]!r}, but "
                f"{found}. Give one name for each, in order."
            )
        return names


def read_names(path: Path) -> NameTable:
    lines = ["" if line.lstrip().startswith("#") else line for line in read_text(path).split("\n")]
    rows, name, index = _by_header(lines, path) or _by_content(lines)
    names: dict[int, str] = {}
    for line, cells in (row for row in rows if row[1][name]):
        if index is not None and not LABEL.fullmatch(cells[index]):
            raise InputError(
                f"{path}, line {line}: {cells[name]!r} has the index {cells[index]!r}. "
                "Expected a whole number."
            )
        label = len(names) if index is None else int(float(cells[index]))
        if names.setdefault(label, cells[name]) != cells[name]:
            raise InputError(f"{path}, line {line}: the index {label} has two names. Remove one.")
    if not names:
        raise InputError(f"{path} holds no names. Expected one on each line.")
    return NameTable(
        str(path),
        [" ".join(name.split()) for name in names.values()],
        [] if index is None else [*names],
    )


type Found = tuple[list[tuple[int, list[str]]], int, int | None]
"""The rows, the place of the names, and that of the labels."""


def _by_header(lines: list[str], path: Path) -> Found | None:
    for number, line in enumerate(lines[:HEADER_LINES]):
        for separator in "\t;,| \0":
            header = [cell.lower() for cell in split_line(line, separator)]
            name, index = (
                next(
                    (n for own in kind for n, cell in enumerate(header) if own.fullmatch(cell)),
                    None,
                )
                for kind in (NAME, INDEX)
            )
            is_whole = len(header) > 1 or separator == "\0"
            # A space may as well lie within a name or a title, as in "region 1".
            if name is None or not is_whole or (separator == " " and index in (None, name)):
                continue
            rows = list(split_rows(lines, number + 1, separator, len(header), path))
            return rows, name, None if index == name else index
    return None


def _by_content(lines: list[str]) -> Found:
    """As in FreeSurfer's lookup tables, a label may come before each name."""
    filled = [(n, line) for n, line in enumerate(lines, start=1) if line.strip(" \t,;")]
    for separator in "\t;,| ":
        rows = [(n, split_line(line, separator)) for n, line in filled]
        if len(rows) == 1 and len(rows[0][1]) > 2:
            return [(rows[0][0], [cell]) for cell in rows[0][1]], 0, None
        if rows and all(len(cells) > 1 and LABEL.fullmatch(cells[0]) for _, cells in rows):
            if separator == " ":  # up to the colours, or any other numbers
                names = (re.sub(r"( [\d.]+){3,}$", "", " ".join(cells[1:])) for _, cells in rows)
                rows = [(n, [c[0], name]) for (n, c), name in zip(rows, names, strict=True)]
            return rows, 1, 0
    return [(n, [split_line(line, "\t")[0].rstrip(",;")]) for n, line in filled], 0, None
