"""A user's own features, from a table with onsets: at words, over stretches, or at any rate."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.measure import Measure, Measurement
from lexicortex.features.series import Events, Frames
from lexicortex.stimulus.word_file import WordFile

if TYPE_CHECKING:
    from lexicortex.datasets.feature_tables import FeatureTable

SUFFIXES = (".tsv", ".csv", ".txt")
LONGEST_EVENT, STRETCH_STEP = 1.0, 0.1
"""In seconds. Rows that typically last longer than a word hold their values throughout."""
SLACK_SECONDS, LONGEST_OVERRUN = 30, 600


@dataclass(frozen=True)
class TabledFeatures(Measure):
    """All stories' tables are read in one way, so that their values are on one scale."""

    tables: Mapping[str, Path]
    words: Mapping[str, WordFile]

    def measure(self) -> Iterator[Measurement]:
        from lexicortex.datasets.feature_tables import read_feature_table

        tables = {story: read_feature_table(path) for story, path in self.tables.items()}
        is_signal = all(own.step for own in tables.values())
        durations = np.concatenate([[], *(own.durations for own in tables.values())])
        for story, table in tables.items():
            first = next(iter(tables.values()))
            if differing := first.values.keys() ^ table.values.keys():
                raise InputError(
                    f"only one of {first.path} and {table.path} has the feature "
                    f"{min(differing)!r}. Give every story the same columns."
                )
            self._check_span(story, table, is_signal)
            values = np.column_stack([table.values[n] for n in first.values]).astype(np.float32)
            series: Events | Frames
            if is_signal and (step := table.step):
                start, kind = table.onsets[0] - table.is_centred * step / 2, f"{1 / step:.4g} Hz"
                series = Frames(values, step, start, values[0], values[-1])
            elif np.median(durations) > LONGEST_EVENT:
                series, kind = _held(table, values), f"{len(values):,} stretches"
            else:
                times = table.onsets + np.nan_to_num(table.durations) / 2
                series, kind = Events(values, times), f"{len(values):,} events"
            names = ", ".join([*first.values][:6]) + ", ..." * (len(first.values) > 6)
            unread = f", without {', '.join(table.ignored)}" * bool(table.ignored)
            yield Measurement(story, series, [*first.values], f"{names} at {kind}{unread}")

    def _check_span(self, story: str, table: FeatureTable, is_signal: bool) -> None:
        if story not in self.words:  # they are yet to be transcribed
            return
        words = self.words[story].read()
        start, end = words.onset.min(), words.offset.max()
        first, last = table.onsets[0], np.max(table.onsets + np.nan_to_num(table.durations))
        slack = SLACK_SECONDS + (table.step or 0)
        is_short = first > start + slack or last < end - slack
        is_whole = is_signal or table.has_words
        if last > end + LONGEST_OVERRUN or first > end or last < start or (is_short and is_whole):
            raise InputError(
                f"{table.path} runs from {first:g} to {last:g}, and the words of {story} from "
                f"{start:g} to {end:g} s. Expected seconds of the same audio, for the whole story."
            )


def _held(table: FeatureTable, values: FloatArray) -> Frames:
    """Each row's values for as long as it lasts, and zeros where there is none."""
    edges = np.array([table.onsets, table.onsets + table.durations]) - table.onsets[0]
    starts, ends = np.round(edges / STRETCH_STEP).astype(int)
    frames = np.zeros((ends.max() + 1, values.shape[1]), np.float32)
    for start, end, row in zip(starts, ends, values, strict=True):
        frames[start : max(end, start + 1)] += row
    return Frames(frames, STRETCH_STEP, table.onsets[0], 0 * values[0], 0 * values[0])
