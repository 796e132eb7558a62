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
from lexicortex.statistics.groups import Scores
from lexicortex.storage.hdf5 import create_stored, open_stored, write_arrays
from lexicortex.storage.tsv import read_tsv

LATE_SECONDS = 1.5
"""Listeners' blood differs by up to about a second."""
CLEAR, LIKELY, ABOVE_NO_LAG = 4, 2.5, 1.5
"""In units of the spread of the distant lags' covariances."""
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
            peaks = [_peak(own) if own else (np.nan,) * 3 for own in found]
            # Where nobody follows anybody, chance would give many a likely lag.
            are_alike = np.mean([abs(own[0]) < LATE_SECONDS for own in peaks]) > 0.5
            most_follow = len(heard) > 2 and np.mean([own[1] > CLEAR for own in peaks]) > 0.75
            for run, own, (lag, clear, gain) in zip(heard, found, peaks, strict=True):
                isc, tables = np.nan, motion[run.subject].get(story, ())
                if own:
                    arrays = {"isc": own.scores.values, "echoes": own.scores.echoes}
                    write_arrays(file.create_group(f"{run.subject}/{story}"), arrays)
                    isc = np.nanmean(own.scores.values, dtype=float)
                moved = np.fmax.reduce([np.nan, *map(mean_displacement, tables)])
                is_off = clear > CLEAR or (are_alike and clear > LIKELY and gain > ABOVE_NO_LAG)
                flags = {
                    "lag": is_off and abs(lag) >= LATE_SECONDS,
                    "unlike": most_follow and clear <= LIKELY,
                    "motion": moved > high_motion,
                }
                named = " ".join(name for name, is_set in flags.items() if is_set)
                lag, mark = lag if clear > LIKELY else np.nan, responses[run.subject].simulated
                rows[run.subject, story] = run.subject, story, isc, lag, moved, named, mark
    return pd.DataFrame([rows[run.subject, run.story] for run in runs], columns=COLUMNS)


def read_listeners(path: Path) -> pd.DataFrame:
    return read_tsv(path, ["subject", "story", "flags"])


def read_isc(path: Path, subject: str) -> dict[str, Scores]:
    """By story, for each column."""
    with open_stored(path, "isc") as file:
        stories = file.get(subject, {}).items()
        return {story: Scores(own["isc"][:], own["echoes"][:]) for story, own in stories}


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


def _peak(own: Likeness) -> tuple[float, ...]:
    """The best lag, between TRs by a parabola; its height; and its height above no lag."""
    best = int(own.by_lag.argmax())
    lag = own.lags[best]
    if 0 < best < len(own.lags) - 1:
        before, top, after = own.by_lag[best - 1 : best + 2]
        lag += (
            (own.lags[1] - own.lags[0]) * (after - before) / (2 * (2 * top - before - after) or 1)
        )
    distant = own.by_lag[np.abs(own.lags - lag) > 8]
    heights = own.by_lag / max(np.sqrt(np.mean(distant**2)), 1e-9)
    return lag, heights[best], heights[best] - heights[len(heights) // 2]
