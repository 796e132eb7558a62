"""Praat's TextGrid format.

Praat's own reader passes over a word that follows an interval of no length, and over those past
a wrong count. This one keeps each interval, or names the fault.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lexicortex.errors import InputError
from lexicortex.stimulus.labels import Label
from lexicortex.stimulus.tiers import Tier, choose_phones, choose_tiers
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.atomic import write_text
from lexicortex.storage.delimited import NOT_UTF8

# In every form, the content is the quoted texts and the numbers that stand alone.
TOKEN = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|![^\r\n]*|\[[\d ]*\]'
    r"|(?<![^\s=])(?P<number>[-+]?(?:\d++[.,]?\d*+|\.\d++)(?:[eE][-+]?\d++)?)(?!\S)"
)
INTERVALS, POINTS = "IntervalTier", "TextTier"


class Field(NamedTuple):
    """A quoted text, the numbers before it, and where it lies in the file."""

    numbers: list[float]
    text: str
    place: int


class MalformedError(Exception):
    """What was expected, and where."""


def read_textgrid(file: WordFile) -> tuple[list[Label], list[str]]:
    """The intervals of the word tiers, and a note that names those."""
    labels, note = choose_tiers(_read_tiers(file), file)
    return _in_seconds(labels, file), [note]


def read_phones(file: WordFile) -> list[Label]:
    """Those of each speaker, if the file is a TextGrid in which it is clear where they are."""
    is_textgrid = file.path.suffix.lower() == ".textgrid"
    return _in_seconds(choose_phones(_read_tiers(file)), file) if is_textgrid else []


def _in_seconds(labels: list[Label], file: WordFile) -> list[Label]:
    scale = file.seconds()
    return [Label(text, start * scale, end * scale) for text, start, end, _ in labels]


def _read_tiers(file: WordFile) -> list[Tier]:
    """In the long, short or chronological form."""
    content = file.path.read_bytes()
    if content.startswith(b"ooBinaryFile"):
        raise InputError(f"{file.path} is a binary TextGrid. In Praat, save it as a text file.")
    try:
        # Praat writes UTF-16, with its mark, as soon as a label is not ASCII.
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise InputError(f"{file.path} {NOT_UTF8}") from error
    fields = list(_fields(text))
    try:
        if fields[0].text.startswith("Praat chronological"):
            tiers = _chronological(fields[1:-1], fields[-1])
        elif fields[0].text.startswith("ooTextFile"):
            tiers = list(_by_tier(fields))
        else:
            raise MalformedError('File type = "ooTextFile"', 0)
    except MalformedError as error:
        expected, place = error.args
        raise InputError(
            f"{file.path}, line {text.count(chr(10), 0, place) + 1}: expected {expected}. "
            "Correct the TextGrid there, or copy it again if it was cut short."
        ) from None
    return tiers


def _fields(text: str) -> Iterator[Field]:
    """The last has any numbers that no text follows."""
    numbers: list[float] = []
    for token in TOKEN.finditer(text):
        if token["number"]:
            numbers.append(float(token["number"].replace(",", ".")))
        elif token["text"] is not None:
            yield Field(numbers, token["text"].replace('""', '"'), token.start())
            numbers = []
    yield Field(numbers, "", len(text))


def _by_tier(fields: list[Field]) -> Iterator[Tier]:
    """A tier is its class, its name, and then its start, end and count, and its entries."""
    heads = [
        n
        for n, (kind, name) in enumerate(pairwise(fields[:-1]))
        if kind.text in (INTERVALS, POINTS) and not name.numbers
    ]
    heads = [n for before, n in pairwise([-2, *heads]) if n > before + 1]  # or it is a name
    stated = (
        [number for field in fields[: heads[0] + 1] for number in field.numbers] if heads else []
    )
    if len(stated) < 3 or stated[-1] > len(heads):
        raise MalformedError("another tier", fields[-1].place)
    for head, end in pairwise([*heads, len(fields) - 1]):
        (kind, name, *entries), after = fields[head:end], fields[end]
        first = (entries or [after])[0]
        if len(first.numbers) < 3 or len(after.numbers) > 3 * (not entries):
            raise MalformedError("a whole interval", after.place)
        if kind.text == INTERVALS:
            labels = [_interval(entry, 3 * (entry is first)) for entry in entries]
            if (count := first.numbers[2]) != len(labels):
                found = (
                    f"the {len(labels)} intervals that tier {name.text!r} has, and not {count:g}"
                )
                raise MalformedError(found, name.place)
            yield name.text, labels


def _chronological(fields: list[Field], rest: Field) -> list[Tier]:
    """All tiers' classes and names come first, and then each entry after its tier's number."""
    count = fields[0].numbers[-1] if fields and fields[0].numbers else 0
    if not 1 <= count <= len(fields) // 2 or len(rest.numbers) > 2 * (2 * count == len(fields)):
        raise MalformedError("the tiers, and whole intervals", rest.place)
    heads, entries = fields[: 2 * int(count)], fields[2 * int(count) :]
    tiers: dict[float, Tier] = {
        n + 1: (name.text, [])
        for n, (kind, name) in enumerate(zip(heads[::2], heads[1::2], strict=True))
        if kind.text == INTERVALS
    }
    for entry in entries:
        skipped = 2 * (entry is entries[0])  # the last tier's start and end
        if len(entry.numbers) < skipped + 2 or not 1 <= entry.numbers[skipped] <= count:
            raise MalformedError("a tier's number, and an interval's times", entry.place)
        if tier := tiers.get(entry.numbers[skipped]):
            tier[1].append(_interval(entry, skipped + 1))
        elif len(entry.numbers) > skipped + 2:
            raise MalformedError("a point's time and label", entry.place)
    return list(tiers.values())


def _interval(field: Field, skipped: int) -> Label:
    if len(field.numbers) != skipped + 2:
        expected = "an interval's start, end and label, with any quotation mark in a label doubled"
        raise MalformedError(expected, field.place)
    return Label(field.text, field.numbers[-2], field.numbers[-1])


def write_textgrid(words: pd.DataFrame, path: str | Path) -> None:
    """Write words that do not overlap as a short TextGrid. Any ``flags`` get a second tier."""
    tiers = [
        _tier(name, words[[name, "onset", "offset"]]) for name in ("word", "flags") if name in words
    ]
    header = 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    lines = [header, 0, words.offset.max(), "<exists>", len(tiers), *tiers, ""]
    write_text(path, "\n".join(map(str, lines)))


def _tier(name: str, labelled: pd.DataFrame) -> str:
    intervals, end = [], 0.0
    for text, onset, offset in labelled.itertuples(index=False):
        if onset > end:
            intervals.append(f'{end}\n{onset}\n""')
        label = text.replace('"', '""')
        intervals.append(f'{onset}\n{offset}\n"{label}"')
        end = offset
    return "\n".join([f'"IntervalTier"\n"{name}"\n0\n{end}\n{len(intervals)}', *intervals])
