"""How alike listeners' responses are, each against the mean of the others, in the story's time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from lexicortex.arrays import (
    BLOCK_VALUES,
    BoolArray,
    FloatArray,
    IntArray,
    column_blocks,
    unit_columns,
)
from lexicortex.arrays.resampling import rows_from
from lexicortex.datasets.run import Run
from lexicortex.evaluation.responses import Responses
from lexicortex.statistics.echoes import echoes
from lexicortex.statistics.groups import Scores
from lexicortex.stimulus.timing import Timing

FARTHEST_LAG, DRIFT_SECONDS = 40, 6
"""Slow waves blur the lag, so it is found without the running mean under a Gaussian this wide."""
LEAST_TRS = 24


@dataclass(frozen=True)
class Listening:
    """One run. ``places`` has the shared column of each of its own, in any order."""

    run: Run
    responses: Responses
    places: IntArray


@dataclass(frozen=True)
class Likeness:
    """Of one run to the others.

    Attributes
    ----------
    scores : the correlation in each of its own columns, or NaN
    lags, by_lag : seconds by which it is later than the others, and the mean covariance at each
    """

    scores: Scores
    lags: FloatArray
    by_lag: FloatArray


def inter_subject(runs: Sequence[Listening]) -> Iterator[Likeness | None]:
    """For the runs of one story. One that hardly overlaps any other gets None."""
    tr, story = runs[0].run.timing.tr, runs[0].run.story
    starts = np.array([own.run.timing.start for own in runs])
    phases, counts = np.unique(np.round(starts / tr, 6) % 1, return_counts=True)
    grid = Timing(tr, (math.floor(starts.min() / tr) - 1 + phases[counts.argmax()]) * tr)
    rows = [
        np.arange(math.ceil(first), math.floor(first) + own.responses.lengths[story])
        for own, first in zip(runs, grid.in_trs(starts), strict=True)
    ]
    listeners = np.bincount(np.concatenate(rows))
    shared = [own[listeners[own] > 1] for own in rows]
    r = [np.full(len(own.places), np.nan, np.float32) for own in runs]
    echoed: dict[int, FloatArray] = {}
    reach = math.ceil(FARTHEST_LAG / tr)
    size = next_fast_len(len(listeners) + reach, real=True)
    spectra, n_columns = np.zeros((len(runs), size // 2 + 1), complex), np.zeros(len(runs))

    n_shared = max(own.places.max() for own in runs) + 1
    for block in column_blocks(n_shared, 8 * BLOCK_VALUES // (len(runs) * len(listeners))):
        read = [
            _read(own, block, grid, at, len(listeners)) for own, at in zip(runs, rows, strict=True)
        ]
        total, n_heard = np.zeros((2, len(listeners), block.stop - block.start), np.float32)
        for (values, _, live), at in zip(read, rows, strict=True):
            total += values
            n_heard[at[0] : at[-1] + 1] += live
        weights = 1 / np.maximum(n_heard - 1, 1)
        for n, ((values, columns, live), at) in enumerate(zip(read, shared, strict=True)):
            if len(at) >= LEAST_TRS and (used := live & (n_heard[at] > 1).any(axis=0)).any():
                y, others = (
                    unit_columns(series[at][:, used]).astype(np.float32)
                    for series in (values, (total - values) * weights)
                )
                r[n][columns[used]], own = (
                    np.einsum("ij,ij->j", y, others),
                    echoes(y, others, tr),
                )
                echoed.setdefault(n, np.zeros((len(own), len(r[n])), np.float16))[
                    :, columns[used]
                ] = own
                spectra[n] += np.vecdot(rfft(others, size, 0), rfft(y, size, 0))
                n_columns[n] += used.sum()
    lags = np.arange(-reach, reach + 1)
    sharpening = np.expm1(-2 * (np.pi * DRIFT_SECONDS * rfftfreq(size, tr)) ** 2) ** 2
    for n, spectrum in enumerate(spectra):
        by_lag = irfft(spectrum * sharpening, size)[lags] / max(n_columns[n], 1)
        yield Likeness(Scores(r[n], echoed[n]), tr * lags, by_lag) if n in echoed else None


def _read(
    own: Listening, block: slice, grid: Timing, rows: IntArray, n_rows: int
) -> tuple[FloatArray, IntArray, BoolArray]:
    """A block of shared columns, z-scored and else zero; their own numbers; and which are live."""
    values = np.zeros((n_rows, block.stop - block.start), np.float32)
    numbers = np.zeros(values.shape[1], int)
    if len(columns := np.flatnonzero((own.places >= block.start) & (own.places < block.stop))):
        series = own.responses.series(own.run.story)[:, columns[0] : columns[-1] + 1]
        first = rows[0] - float(grid.in_trs(np.array(own.run.timing.start)))
        series = unit_columns(rows_from(series[:, columns - columns[0]], first, len(rows)))
        values[rows[0] : rows[-1] + 1, own.places[columns] - block.start] = (
            series * len(rows) ** 0.5
        )
        numbers[own.places[columns] - block.start] = columns
    return values, numbers, values.any(axis=0)


def ceiling(isc: FloatArray, n_subjects: FloatArray) -> FloatArray:
    """The r that the response common to all would reach with one listener's.

    If that is √R, then with the mean of m others the correlation is R √(m / (1 + (m − 1) R)).
    The sign is kept, so that noise averages to zero.
    """
    m = np.maximum(n_subjects - 1, 1)
    half = isc**2 * (m - 1) / (2 * m)
    return np.sign(isc) * np.sqrt(half + np.sqrt(half**2 + isc**2 / m))
