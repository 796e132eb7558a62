"""Each run beside the others of its story: how alike, how late, and how much it moved."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lexicortex.arrays import IntArray
from lexicortex.datasets.motion import mean_displacement
from lexicortex.datasets.run import Run
from lexicortex.evaluation.isc import Likeness, Listening, inter_subject
from lexicortex.evaluation.responses import Responses
from lexicortex.statistics.stretches import Stretches
from lexicortex.storage.hdf5 import create_stored, open_stored, read_arrays, write_arrays
from lexicortex.storage.tsv import read_tsv

LATE_SECONDS = 1.5
"""Listeners' blood differs by up to about a second."""
CLEAR = 4
"""How many times the spread of the distant lags' correlations a peak must reach."""
COLUMNS = ["subject", "story", "isc", "lag", "motion", "flags", "simulated"]


def compare_listeners(
    path: Path,
    runs: Sequence[Run],
    files: Mapping[str, Path],
    places: Mapping[str, IntArray],
    motion: Mapping[str, Mapping[str, Sequence[Path]]],
    high_motion: float,
) -> pd.DataFrame:
    """Store each run's inter-subject correlation, and give a row for each run.

    ``places`` is empty if the subjects' columns do not correspond.
    """
    responses, rows = {subject: Responses(file) for subject, file in files.items()}, {}
    with create_stored(path, "isc") as file:
        for story in dict.fromkeys(run.story for run in runs):
            heard = [run for run in runs if run.story == story]
            found: list[Likeness | None] = [None] * len(heard)
            if places and len(heard) > 1:
                each = [Listening(r, responses[r.subject], places[r.subject]) for r in heard]
                found = list(inter_subject(each))
            peaks = [_peak(own) if own else (np.nan, np.nan) for own in found]
            most_follow = len(heard) > 2 and np.mean([clear > CLEAR for _, clear in peaks]) > 0.75
            for run, own, (lag, clear) in zip(heard, found, peaks, strict=True):
                isc, tables = np.nan, motion[run.subject].get(story, ())
                if own:
                    arrays = dict(zip(Stretches._fields[1:], own.stretches[1:], strict=True))
                    write_arrays(file.create_group(f"{run.subject}/{story}"), arrays)
                    isc = np.nanmean(own.stretches.parts.sum(axis=0, dtype=float))
                moved = np.fmax.reduce([np.nan, *map(mean_displacement, tables)])
                flags = {
                    "lag": clear > CLEAR and abs(lag) >= LATE_SECONDS,
                    "unlike": most_follow and clear < CLEAR / 2 + 0.5,
                    "motion": moved > high_motion,
                }
                named = " ".join(name for name, is_set in flags.items() if is_set)
                lag, mark = lag if clear > CLEAR else np.nan, responses[run.subject].simulated
                rows[run.subject, story] = run.subject, story, isc, lag, moved, named, mark
    return pd.DataFrame([rows[run.subject, run.story] for run in runs], columns=COLUMNS)


def read_listeners(path: Path) -> pd.DataFrame:
    return read_tsv(path, ["subject", "story", "flags"])


def read_isc(path: Path) -> dict[str, list[Stretches]]:
    """By subject, for each story."""
    with open_stored(path, "isc") as file:
        return {
            subject: [Stretches(story, **read_arrays(own)) for story, own in stories.items()]
            for subject, stories in file.items()
        }


def flag_warnings(listeners: pd.DataFrame) -> Iterator[str]:
    for row in listeners[listeners["flags"] != ""].itertuples():
        run = f"{row.subject}'s responses to {row.story}"
        if "lag" in row.flags:
            later, sign = ("later", "high") if row.lag > 0 else ("earlier", "low")
            yield (
                f"{run} come {abs(row.lag):.1f} s {later} than the others', so its start may be "
                f"that much too {sign}."
            )
        if "unlike" in row.flags:
            yield f"{run} do not follow the others' at any lag."
        if "motion" in row.flags:
            yield f"{row.subject} moved by {row.motion:.2f} mm a TR in {row.story}."


def _peak(own: Likeness) -> tuple[float, float]:
    """The best lag, between TRs by a parabola; and how many times it exceeds the distant lags."""
    best = int(own.by_lag.argmax())
    lag = own.lags[best]
    if 0 < best < len(own.lags) - 1:
        before, top, after = own.by_lag[best - 1 : best + 2]
        lag += (
            (own.lags[1] - own.lags[0]) * (after - before) / (2 * (2 * top - before - after) or 1)
        )
    distant = own.by_lag[np.abs(own.lags - lag) > 8]
    return float(lag), float(own.by_lag[best] / max(np.sqrt(np.mean(distant**2)), 1e-9))
