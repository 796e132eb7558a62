"""Read the words of a story, with their times."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lexicortex.arrays import BoolArray, FloatArray
from lexicortex.errors import InputError
from lexicortex.stimulus.labels import are_phrases, are_varied, is_marker, without_ids
from lexicortex.stimulus.placing import place_between, without_reversals
from lexicortex.stimulus.textgrid import read_textgrid
from lexicortex.stimulus.word_file import WordFile
from lexicortex.stimulus.word_json import read_word_json
from lexicortex.stimulus.word_table import read_word_table

READERS = {".textgrid": read_textgrid, ".json": read_word_json}
MAX_MEGABYTES = 200
MAX_STORY_SECONDS = 24 * 3600
SLOWEST_WORDS, FASTEST_WORDS, FASTEST_PHONES = 10, 0.13, 0.02
"""The seconds from one to the next, in the median."""
UNIT = "If they are not, set dataset.word_format.unit: to ms for milliseconds, or to a sample rate."


class Reading(NamedTuple):
    """A file's words, and what became of its other labels.

    Attributes
    ----------
    n_markers : the pauses and noises that were dropped, other than empty labels
    n_placed : the words whose times come from their neighbours
    notes : on what was chosen and merged
    """

    words: pd.DataFrame
    n_markers: int
    n_placed: int
    notes: Sequence[str]

    def __str__(self) -> str:
        counts = f"{len(self.words):,} words read, {self.n_markers:,} markers dropped, "
        return "; ".join([f"{counts}{self.n_placed:,} words timed by neighbours", *self.notes])


def read_words(
    path: str | Path,
    *,
    lowercase: bool = False,
    tier: str | Sequence[str] = (),
    columns: Mapping[str, str | int] | None = None,
    section: str | int | None = None,
    unit: str | float | None = None,
) -> pd.DataFrame:
    """Read a Praat TextGrid, a recogniser's JSON, or a table of words and times.

    `WordFile` describes the last four settings, which only an ambiguous file needs.

    Returns
    -------
    DataFrame
        ``word`` as written, and ``onset`` and ``offset`` in seconds of audio, in order of time.
        Markers of pauses and noises are removed.
    """
    tiers, section = (
        [tier] if isinstance(tier, str) else tier,
        None if section is None else str(section),
    )
    return WordFile(Path(path), tiers, columns or {}, section, unit).read(lowercase=lowercase)


def read_word_file(file: WordFile) -> Reading:
    if file.path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{file.path} is over {MAX_MEGABYTES} MB. Expected one story's words.")
    read = READERS.get(file.path.suffix.lower(), read_word_table)
    if read is not read_word_table and (file.columns or file.section is not None):
        raise InputError(f"{file.path} is no table, so it has no columns or section to choose.")
    labels, notes = read(file)
    texts = without_ids([label.text for label in labels])
    kept = [n for n, text in enumerate(texts) if not is_marker(text)]
    if not (spoken := [texts[n] for n in kept]):
        raise InputError(f"{file} holds no words. Check that it is the story's transcript.")
    if are_phrases(spoken):
        raise InputError(
            f"{file} has sentences or phrases where words should be, such as "
            f"{max(spoken, key=len)[:60]!r}. Choose the words' tier or column in "
            "dataset.word_format, or give the text as dataset.transcripts, with dataset.audio."
        )
    given = np.array([(labels[n].onset, labels[n].offset) for n in kept])
    times = _complete(given, spoken, file)
    is_placed = (times != given).any(axis=1) | [labels[n].borrowed for n in kept]
    _check_pace(times, spoken, file)
    words = pd.DataFrame({"word": spoken, "onset": times[:, 0], "offset": times[:, 1]})
    words = words.sort_values(["onset", "offset"], kind="stable", ignore_index=True)
    return Reading(words, sum(map(bool, texts)) - len(kept), int(is_placed.sum()), notes)


def _complete(times: FloatArray, words: list[str], file: WordFile) -> FloatArray:
    def refuse(wrong: BoolArray, advice: str) -> InputError:
        word, (onset, offset) = words[wrong.argmax()], times[wrong.argmax()]
        return InputError(f"{file}: {word[:60]!r} runs from {onset:g} to {offset:g}. {advice}")

    if (wrong := (np.abs(times) > MAX_STORY_SECONDS).any(axis=1)).any():
        raise refuse(wrong, f"Expected seconds, for a story of at most 24 hours. {UNIT}")
    if (wrong := times[:, 1] < times[:, 0]).mean() >= 0.5:
        raise refuse(
            wrong,
            "The offset is the time that a word ends, not its duration. Name a column of "
            "durations in dataset.word_format.columns.",
        )
    mended = without_reversals(times)
    if not (untimed := np.isnan(mended).any(axis=1)).any():
        return mended
    if untimed.all() or untimed.sum() > max(len(words) / 2, 10):
        raise refuse(untimed, "Most words have no times. Align the text again.")
    if np.sum(np.diff(mended[~untimed, 0]) < 0) > 0.2 * len(words):
        raise refuse(untimed, "The rows are not in order of time, so give it times of its own.")
    return place_between(mended)


def _check_pace(times: FloatArray, words: list[str], file: WordFile) -> None:
    steps = np.diff(np.unique(times[:, 0]))
    step = np.median(steps) if len(steps) else 1
    typical = max(step, np.median(times[:, 1] - times[:, 0]))
    if typical > SLOWEST_WORDS or (len(words) > 10 and typical < FASTEST_PHONES):
        raise InputError(
            f"{file}: a typical word takes {typical:g} s, if times are seconds. {UNIT}"
        )
    are_symbols = not are_varied(words) or all(len(w) <= 3 and w.isascii() for w in words)
    if len(words) > 10 and typical < FASTEST_WORDS and are_symbols:
        raise InputError(
            f"{file} seems to hold phones and not words: {' '.join(words[:8])}, one every "
            f"{typical:.2f} s. Choose the words' tier or column in dataset.word_format."
        )
