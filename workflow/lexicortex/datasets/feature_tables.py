"""A table of a user's own features, with the time of each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.storage.delimited import counts, find_header, read_text, split_rows
from lexicortex.storage.numbers import as_number, as_numbers

ONSET = ("onset", "start", "onset_s", "start_time", "word_onset", "time")
OFFSET = ("offset", "end", "offset_s", "end_time", "word_offset")
DURATION = ("duration", "duration_s")
WORD = ("word", "words", "token", "text")
INDEX = re.compile(r"|unnamed:_0|((word|token|sentence|row)_?)?(index|idx|id)")
MAX_MEGABYTES = 300
LONGEST_STEP_BACK = 5
"""In seconds. Speakers may overlap, but times that start again are of another story."""


@dataclass(frozen=True)
class FeatureTable:
    """Its rows in order of time.

    Attributes
    ----------
    durations : NaN if the table gives none
    values : by heading
    is_centred : whether its times are moments, and not the starts of rows
    ignored : the headings of text and of row numbers
    """

    path: Path
    onsets: FloatArray
    durations: FloatArray
    values: dict[str, FloatArray]
    has_words: bool
    is_centred: bool
    ignored: Sequence[str]

    @property
    def step(self) -> float | None:
        """The seconds between its rows, if they are even but for the rounding of times."""
        even, step = np.linspace(self.onsets[0], self.onsets[-1], len(self.onsets), retstep=True)
        is_even = len(even) > 2 and np.abs(self.onsets - even).max() < step / 4
        has_gaps = np.median(self.durations) < 0.75 * step
        return float(step) if is_even and not (self.has_words or has_gaps) else None


def read_feature_table(path: Path) -> FeatureTable:
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path} is over {MAX_MEGABYTES} MB. Give it fewer rows, or use an array.")
    lines = read_text(path).split("\n")
    first, separator, header = find_header(lines, {"onset": ONSET}, path, len)
    rows = [
        own for own in split_rows(lines, first + 1, separator, len(header), path) if any(own[1])
    ]
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path} has two columns named {twice[0]!r}. Remove or rename one.")
    if not rows:
        raise InputError(f"{path} has no rows under its header.")
    numbers, cells = zip(*rows, strict=True)
    columns = dict(zip(header, zip(*cells, strict=True), strict=True))

    def read(name: str) -> FloatArray:
        if (values := as_numbers(columns[name])) is not None and np.isfinite(values).all():
            return values
        row = next(n for n, cell in enumerate(columns[name]) if not _is_finite(cell))
        raise InputError(
            f"{path}, line {numbers[row]}: {name} is {columns[name][row]!r}. Expected a number in "
            "every row. Fill it in, or remove the row or the column."
        )

    onset, offset, duration = (
        next((name for name in names if name in header), None)
        for names in (ONSET, OFFSET, DURATION)
    )
    onsets = read(str(onset))
    lengths = read(offset) - onsets if offset else read(duration) if duration else onsets * np.nan
    if (wrong := (lengths < 0) | (np.diff(onsets, prepend=-np.inf) < -LONGEST_STEP_BACK)).any():
        raise InputError(
            f"{path}, line {numbers[wrong.argmax()]}: time runs backwards. Give each story its own "
            "file, in order of time, with each row's end after its start."
        )
    if len(onsets) > 4 and np.isclose(onsets[-1], onsets[:-1].sum(), 1e-3):
        raise InputError(f"{path}, line {numbers[-1]} is a row of totals. Remove it.")
    others = [name for name in columns if name not in (*ONSET, *OFFSET, *DURATION)]
    ignored = [name for name in others if _is_no_feature(name, columns[name])]
    order = np.argsort(onsets, kind="stable")
    if not (values := {name: read(name)[order] for name in others if name not in ignored}):
        raise InputError(f"{path} has no column of numbers beside its times.")
    has_words, is_centred = any(name in header for name in WORD), onset == "time"
    times = onsets[order], lengths[order]
    return FeatureTable(path, *times, values, has_words, is_centred, [*filter(None, ignored)])


def _is_finite(cell: str) -> bool:
    return (value := as_number(cell)) is not None and bool(np.isfinite(value))


def _is_no_feature(name: str, cells: Sequence[str]) -> bool:
    is_text = 2 * sum(as_number(cell) is None for cell in cells[:1000]) > len(cells[:1000])
    return is_text or name in WORD or bool(INDEX.fullmatch(name)) or counts(cells)
