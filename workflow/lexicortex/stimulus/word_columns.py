"""Which columns of a table hold the words and their times: by heading, or else by content."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError, suggest
from lexicortex.stimulus.labels import NO_TIME, are_varied, as_time
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.delimited import HEADER_LINES, SEPARATORS, counts, split_line

HEADINGS = {
    "word": "word text label orthography transcript transcription content token",
    "onset": "onset start begin beginning tmin xmin from time timestamp",
    "offset": "offset end stop finish tmax xmax to",
    "duration": "duration dur",
    "section": "section segment part chapter story run block file filename recording",
}
"""The likeliest come first."""
UNITS = dict.fromkeys(["s", "sec", "secs", "seconds"], "s")
UNITS |= dict.fromkeys(["ms", "msec", "millis", "milliseconds"], "ms")
NUMBERINGS = ("id", "idx", "index", "number", "num", "nr", "no")
CTM = {"section": 0, "onset": 2, "duration": 3, "word": 4}
SAMPLED_LINES = 1000


@dataclass(frozen=True)
class Layout:
    """Where a table's rows start, and the place of each column that it has.

    Attributes
    ----------
    places : of some keys of `HEADINGS`, and of ``index``, which numbers the words
    header : empty if there is none
    """

    first: int
    separator: str
    places: dict[str, int]
    header: Sequence[str] = field(default_factory=list)

    def unit(self, role: str) -> str:
        return _parse(self.header[self.places[role]])[2] if self.header else "s"


def find_layout(lines: list[str], file: WordFile) -> Layout:
    if file.path.suffix.lower() == ".ctm" and not file.columns:
        return Layout(0, " ", CTM)
    lines = lines[:SAMPLED_LINES]
    if layout := _by_headings(lines, file) or _by_content(lines, file):
        return layout
    start = next((line for line in lines if line.strip()), "")
    if any(isinstance(name, str) for name in file.columns.values()):
        cells = max((split_line(start, mark) for mark in SEPARATORS[:-1]), key=len)
        unknown = [n for n in file.columns.values() if isinstance(n, str) and _place(n, cells) < 0]
        for name in unknown[:1]:
            raise InputError(f"{file.path} has no column {name!r}. {suggest(name, cells)}")
    raise InputError(
        f"{file.path} has no header with the columns word, onset and offset, and its content does "
        f"not show which they are. It starts with {start[:80]!r}. Give their headings or places "
        "in dataset.word_format.columns. Text without times goes in dataset.transcripts."
    )


def _parse(heading: str) -> tuple[str, bool, str]:
    """Its bare name, whether it says ``word`` as well, and its unit: ``wordOnset (ms)``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:^word(?=[a-z]{3})|(?<=[a-z])(?=time))", " ", heading)
    parts = re.findall(r"[^\W_]+", re.sub(r"per[\W_]*tr$", "", spaced.lower()))
    unit = UNITS[parts.pop()] if len(parts) > 1 and parts[-1] in UNITS else "s"
    parts = [part.removesuffix("s") for part in parts if part != "in"]
    of_word = "word" in parts
    for filler in ("word", "time"):
        parts = [part for part in parts if part != filler] or parts
    return " ".join(parts), of_word and parts != ["word"], unit


def _place(column: str | int, header: Sequence[str]) -> int:
    if isinstance(column, int):
        return column - 1 if column <= len(header) else -1
    return next((n for n, name in enumerate(header) if name.lower() == column.lower()), -1)


def _by_headings(lines: list[str], file: WordFile) -> Layout | None:
    """The last line to name the columns before a row has a time. Titles may name them too."""
    found = None
    for number, line in enumerate(lines[:HEADER_LINES]):
        if found and _has_time(split_line(line, found.separator), found):
            return found
        for separator in SEPARATORS:
            if len(header := split_line(line, separator)) < 2:
                continue
            rows = [split_line(own, separator) for own in lines[number + 1 :][:20] if own.strip()]
            if {len(row) for row in rows} == {len(header) + 1} and counts([r[0] for r in rows]):
                header = ["", *header]  # R numbers the rows under no heading
            if places := _named(header, rows, file):
                found = Layout(number + 1, separator, places, header)
                break
    return found if found and found.separator != " " else None


def _has_time(cells: list[str], layout: Layout) -> bool:
    if layout.separator == " " and len(cells) != len(layout.header):
        return False
    cell = "".join(cells[layout.places["onset"] :][:1])
    return re.match(r"\[?-?\.?\d", cell) is not None


def _named(header: list[str], rows: list[list[str]], file: WordFile) -> dict[str, int] | None:
    parsed = [_parse(heading)[:2] for heading in header]

    def having(role: str, *, of_word: bool = False) -> list[int]:
        """Those that are spelled as in the manual come first."""
        names = HEADINGS[role].split()
        if role == "section":
            names += [f"{name} {numbering}" for name in names for numbering in NUMBERINGS]
        found = [n for n, (name, _) in enumerate(parsed) if name in names]
        return sorted(
            found,
            key=lambda n: (parsed[n][1] != of_word, names.index(parsed[n][0]), len(header[n])),
        )

    def is_shared(place: int) -> bool:
        return 2 * len({row[place] for row in rows if len(row) > place}) <= len(rows)

    # Beside word_start, a start that many rows share is that of their sentence.
    of_word = any(parsed[n][1] or is_shared(n) for n in having("onset")[:1])
    found = {role: having(role, of_word=of_word and role != "word") for role in HEADINGS}
    found["index"] = [n for n, (name, own) in enumerate(parsed) if own and name in NUMBERINGS]
    if "duration" in file.columns:
        del found["offset"]
    places = {role: own[0] for role, own in found.items() if own}
    given = {role: _place(column, header) for role, column in file.columns.items()}
    by_place = all(isinstance(file.columns.get(role), int) for role in ("word", "onset"))
    if by_place or -1 in given.values() or not {"word", "onset"} <= {*places, *given}:
        return None
    for role in ("word", "onset", "offset", "duration"):
        name = header[places[role]].lower() if role in places and role not in given else None
        if [heading.lower() for heading in header].count(name) > 1:  # type: ignore[arg-type]
            raise InputError(
                f"{file.path} has two columns named {name!r}. Give the place of the right one in "
                "dataset.word_format.columns."
            )
    return places | given


def _by_content(lines: list[str], file: WordFile) -> Layout | None:
    if any(isinstance(column, str) for column in file.columns.values()):
        return None
    given = {role: int(place) - 1 for role, place in file.columns.items()}
    for separator in SEPARATORS:
        split = [split_line(line, separator) for line in lines]
        widths = Counter(len(cells) for cells in split if len(cells) > 1 and any(cells))
        width = max(widths, key=widths.__getitem__, default=0)
        rows = [cells for cells in split if len(cells) == width and any(map(_is_number, cells))]
        if not rows or max(given.values(), default=0) >= width:
            continue
        places = given
        if not {"word", "onset"} <= {*given}:
            found = _guess([list(column) for column in zip(*rows, strict=True)], file.seconds())
            places = found and found | given
        if "duration" in given:
            places.pop("offset", None)
        if places and (first := _first_row(split, width, places)) is not None:
            return Layout(first, separator, places)
    return None


def _is_number(cell: str) -> bool:
    return (time := as_time(cell.replace(",", "."))) is not None and isfinite(time)


def _first_row(split: list[list[str]], width: int, places: dict[str, int]) -> int | None:
    """Titles and headings are left above it, and words that were not aligned are not."""
    onset, word = places["onset"], places["word"]
    timed = (n for n, cells in enumerate(split) if any(map(_is_number, cells[onset:][:2])))
    first = next((n for n in timed if len(split[n]) > word), None)
    while first and len(above := split[first - 1]) == width:
        if above[onset].lower() not in NO_TIME or len(above[word].split()) != 1:
            break
        first -= 1
    return first


def _guess(columns: list[list[str]], seconds: float) -> dict[str, int]:
    """The first column that is as varied as words are, and the one pair of times that fits."""
    numbers, texts = {}, {}
    for place, cells in enumerate(columns):
        if np.mean([*map(_is_number, cells)]) > 0.8:
            times = [
                as_time(cell.replace(",", ".")) if _is_number(cell) else None for cell in cells
            ]
            numbers[place] = seconds * np.array(times, float).clip(-1e15, 1e15)
        elif np.mean([bool(re.search(r"\d", cell.partition("/")[0])) for cell in cells]) < 0.5:
            texts[place] = len(set(cells)) * are_varied(cells)
    words = [place for place, size in texts.items() if 2 * size > max(texts.values())]
    pairs = [
        {"onset": place, role: place + 1}
        for place in numbers
        if place + 1 in numbers and not counts(columns[place])
        if (role := _ending(numbers[place], numbers[place + 1]))
    ]
    # An end and a duration may both be given, and then the second pair also fits.
    pairs = [own for own in pairs if not any(own["onset"] == p.get("offset") for p in pairs)]
    return {"word": words[0], **pairs[0]} if words and len(pairs) == 1 else {}


def _ending(onsets: FloatArray, last: FloatArray) -> str | None:
    """Whether words follow each other if ``last`` is their offset, or else their duration."""
    onsets, last = (own[~np.isnan(onsets + last)] for own in (onsets, last))
    steps = np.diff(onsets)
    for role, lengths in {"offset": last - onsets, "duration": last}.items():
        fitting = (steps > 0) & (lengths[:-1] >= 0) & (lengths[:-1] <= steps + 0.1)
        if len(steps) and fitting.mean() > 0.7:
            return role
    return None
