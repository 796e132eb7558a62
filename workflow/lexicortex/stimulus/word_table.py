"""Tables of words and times: with a row for each word, for each token, or for each TR."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import isclose, isnan, nan
from typing import NamedTuple

from lexicortex.errors import InputError, suggest
from lexicortex.stimulus.labels import BRIEFEST, Label, as_time, collide, is_marker
from lexicortex.stimulus.tiers import choose_tiers, holds_other_units, holds_words
from lexicortex.stimulus.word_columns import Layout, find_layout
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.delimited import read_text, split_rows

SUBTITLE = re.compile(r"\d[.,]\d+ *--> *\d|^Dialogue: *\d", re.MULTILINE)
COMMENT = re.compile(r";;|\\\t")
"""CTM's comments, and the frequencies under a label of Audacity's."""
LONGEST_WORD = 1.0
"""Without offsets, a word lasts until the next one, but for so many seconds at most."""
MOST_TIERS = 50


class Row(NamedTuple):
    label: Label
    cells: list[str]


def read_word_table(file: WordFile) -> tuple[list[Label], list[str]]:
    text = read_text(file.path)
    if SUBTITLE.search(text[:10_000]):
        raise InputError(
            f"{file.path} holds subtitles, which time whole lines and not words. Give their plain "
            "text as dataset.transcripts, with dataset.audio, and each word will be timed."
        )
    lines = ["" if COMMENT.match(line) else line for line in text.split("\n")]
    layout = find_layout(lines, file)
    rows, tier = _of_word_tiers(list(_rows(lines, layout, file)), file)
    rows, notes = _of_section(rows, layout, file), [tier] if tier else []
    labels = _once_each(rows, layout)
    if repeated := len(rows) - len(labels):
        notes.append(f"{repeated:,} further rows of a word merged")
    if not {"offset", "duration"} & {*layout.places}:
        notes.append("no offsets, so each word lasts until the next")
    labels = list(_with_offsets(labels))
    _refuse_restarts(labels, file)
    return labels, notes


def _rows(lines: list[str], layout: Layout, file: WordFile) -> Iterator[Row]:
    places = layout.places
    ending = next((role for role in ("offset", "duration") if role in places), None)
    width = len(layout.header) or None
    columns = [places[role] for role in ("word", "onset", ending) if role]
    rows = [
        (number, cells + [""] * (max(places.values()) + 1 - len(cells)))
        for number, cells in split_rows(lines, layout.first, layout.separator, width, file.path)
    ]
    # BIDS writes n/a for the word of any other event.
    no_word = ("", "n/a") if (is_duration := ending == "duration") else ("",)
    rows = [(number, cells) for number, cells in rows if cells[columns[0]] not in no_word]
    # A comma is a decimal mark only where no time has a point: 1,234 beside 999.5 is ambiguous.
    mark = "." if any("." in cells[n] for _, cells in rows for n in columns[1:]) else ","
    scales = [file.seconds(layout.unit(role)) for role in ("onset", ending or "onset")]
    total = 0.0
    for number, cells in rows:
        for word, start, *end in _unpack(
            [cells[n] for n in columns], f"{file.path}, line {number}"
        ):
            onset, last = (as_time(time.replace(mark, ".")) for time in (start, "".join(end)))
            # A spreadsheet's row of totals would pass for a word that is spoken after the end.
            is_total = number == rows[-1][0] and word.lower() == "total"
            if is_total and (not start or isclose(onset or 0, total, rel_tol=1e-4)):
                return
            if not (start or any(end) or any(map(str.isalnum, word))):
                continue  # a rule, or punctuation that no aligner would time
            is_note = number == rows[-1][0] and layout.separator not in lines[number - 1]
            if (
                onset is None
                or last is None
                or (isnan(onset) and (is_note or not _may_be_untimed(word, last)))
            ):
                raise InputError(
                    f"{file.path}, line {number}: {word[:60]!r} has the times "
                    f"{' and '.join(repr(time[:30]) for time in (start, *end))}. Each word needs "
                    "an onset in plain seconds, such as 12.5, or else no times at all."
                )
            total += 0 if isnan(onset) else onset
            onset, last = onset * scales[0], last * scales[1]
            yield Row(Label(word, onset, round(onset + last, 9) if is_duration else last), cells)


def _may_be_untimed(word: str, last: float) -> bool:
    """A note under the table has no times either."""
    return isnan(last) and (is_marker(word) or not (" " in word or word.endswith(":")))


def _unpack(cells: list[str], where: str) -> list[list[str]]:
    """A row for a TR has a list in each cell, as Python prints it."""
    if not cells[1].startswith("["):
        return [cells]
    times = [re.sub(r"np\.float\d+|[\[\](),]", " ", cell).split() for cell in cells[1:]]
    try:
        with warnings.catch_warnings(action="ignore"):
            words = ast.literal_eval(cells[0])
        if isinstance(words, list):
            return [[str(word), *own] for word, *own in zip(words, *times, strict=True)]
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        pass
    raise InputError(
        f"{where}: found {cells[0][:60]!r} with the onsets {cells[1][:60]}. Expected a list of "
        "words in quotes, and as many times in each other list."
    )


def _of_section(rows: list[Row], layout: Layout, file: WordFile) -> list[Row]:
    """Sections whose times go on from each other are one story, and need no choice."""
    if (place := layout.places.get("section")) is None:
        if file.section is not None:
            raise InputError(
                f"{file.path} has no column of sections. Name it in dataset.word_format.columns."
            )
        return rows
    sections, name = defaultdict(list), ""
    for row in rows:
        # A spreadsheet may name each section in its first row alone.
        sections[name := _plain(row.cells[place]) or name].append(row)
    if file.section is not None:
        if (wanted := _plain(file.section)) not in sections:
            advice = suggest(wanted, sections)
            raise InputError(f"{file.path} has no section {file.section!r}. {advice}")
        return sections[wanted]
    onsets = [[r.label.onset for r in own if not isnan(r.label.onset)] for own in sections.values()]
    spans = sorted((min(own), max(own)) for own in onsets if len(own) > 2)
    if any(end - start > (stop - start) / 2 > 0 for (_, end), (start, stop) in pairwise(spans)):
        raise InputError(
            f"{file.path} holds {len(sections)} sections whose times start again: "
            f"{', '.join(list(sections)[:12])}. Make each a story, and choose it with "
            "dataset.word_format.section."
        )
    return rows


def _plain(section: str) -> str:
    """YAML reads 01 as 1, and pandas writes it as 1.0."""
    return re.sub(r"^0+(?=\d)|(?<=\d)\.0$", "", section.lower())


def _of_word_tiers(rows: list[Row], file: WordFile) -> tuple[list[Row], str]:
    """Aligners list words and phones together, and some column says which each row is."""
    for column in zip(*(row.cells for row in rows), strict=False):
        if len(names := dict.fromkeys(column)) > MOST_TIERS:
            continue
        is_mixed = any(map(holds_words, names)) and any(map(holds_other_units, names))
        if list(column) == [row.label.text for row in rows]:
            continue
        if is_mixed or {*map(str.lower, file.tier)} & {*map(str.lower, names)}:
            pairs = list(zip(column, rows, strict=True))
            tiers = [(name, [row.label for own, row in pairs if own == name]) for name in names]
            labels, note = choose_tiers(tiers, file)
            cells = {id(row.label): row.cells for row in rows}
            return [Row(label, cells[id(label)]) for label in labels], note
    if file.tier:
        raise InputError(f"{file.path} has no tier {file.tier[0]!r} in any column.")
    return rows, ""


def _once_each(rows: list[Row], layout: Layout) -> list[Label]:
    """A word's tokens each have a row: with the word's number, or else with its very times."""
    index, words = layout.places.get("index"), [row.label for row in rows[:1]]
    for before, (label, cells) in pairwise(rows):
        if index is not None and cells[index]:
            is_same = (cells[index], label.text) == (before.cells[index], before.label.text)
            is_same &= not label.onset > before.label.offset
        else:
            is_same = label == before.label and label.offset > label.onset
        if is_same:
            words[-1] = words[-1]._replace(offset=max(words[-1].offset, label.offset))
        else:
            words.append(label)
    return words


def _with_offsets(labels: list[Label]) -> Iterator[Label]:
    for label, after in pairwise([*labels, Label("", nan)]):
        if isnan(label.offset) and not isnan(label.onset):
            length = after.onset - label.onset if after.onset > label.onset else BRIEFEST
            label = label._replace(offset=label.onset + min(length, LONGEST_WORD))
        yield label


def _refuse_restarts(labels: list[Label], file: WordFile) -> None:
    """Rows may be in any order, but long runs that are said at once are sections or tiers."""
    timed = [label for label in labels if not isnan(label.onset)]
    starts = [n + 1 for n, (a, b) in enumerate(pairwise(timed)) if b.onset < a.onset - BRIEFEST]
    runs = [timed[start:end] for start, end in pairwise([0, *starts, len(timed)])]
    if starts and len(timed) >= 4 * len(runs) and collide(runs):
        raise InputError(
            f"{file.path}: the times start again at {timed[starts[0]].text[:40]!r}, so it holds "
            "several sections or tiers. Name the column that tells them apart as section in "
            "dataset.word_format.columns, and choose one with dataset.word_format.section."
        )
