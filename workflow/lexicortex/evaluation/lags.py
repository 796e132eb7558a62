"""Check that the responses follow the words by about as long as blood takes."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from lexicortex.arrays import BLOCK_VALUES, FloatArray, column_blocks, unit_columns
from lexicortex.evaluation.responses import Responses
from lexicortex.features.controls import word_rate
from lexicortex.stimulus.timing import Timing

LAGS = np.arange(-40, 41)
"""Seconds from the word to the response."""
EXPECTED_LAGS = (2, 8)
DRIFT_SECONDS = 8
BEST_SHARE = 0.02
CLEAR_PEAK = 5
"""How many times the spread of the distant lags' scores a peak must reach."""


class Peak(NamedTuple):
    lag: float
    verdict: Literal["in time", "out of time", "unclear"]

    def warning(self, subject: str) -> str:
        """What to do about a peak that is out of time."""
        error = self.lag - sum(EXPECTED_LAGS) / 2
        return (
            f"{subject}'s responses follow word rate best at a lag of {self.lag:g} s, where "
            f"{EXPECTED_LAGS[0]} to {EXPECTED_LAGS[1]} s is expected. Before you use its scores, "
            f"check dataset.start: it may be about {abs(error):g} s too "
            f"{'high' if error > 0 else 'low'}."
        )


def lag_scores(
    responses: Responses, words: Mapping[str, pd.DataFrame], timings: Mapping[str, Timing]
) -> pd.DataFrame:
    """How well word rate alone predicts the voxels that follow it best, at each lag.

    The voxels and their signs are chosen on one half of each story and scored on the other, so the
    score is zero on average without a signal. Slow drift, which correlates by chance, is removed.
    """
    valid = responses.valid(*words)
    correlations = np.zeros((2, len(LAGS), len(valid)), np.float32)
    for story, own in words.items():
        n_trs, timing = responses.lengths[story], timings[story]
        shifted = (Timing(timing.tr, timing.start - lag) for lag in LAGS)
        rates = _without_drift(np.hstack([word_rate(own, t, n_trs) for t in shifted]), timing.tr)
        halves = np.array_split(np.arange(n_trs), 2)
        for block in column_blocks(len(valid), BLOCK_VALUES // n_trs):
            series = _without_drift(responses.series(story)[:, block], timing.tr)
            for total, rows in zip(correlations, halves, strict=True):
                total[:, block] += n_trs * unit_columns(rates[rows]).T @ unit_columns(series[rows])
    first, second = correlations[..., valid] / sum(responses.lengths[story] for story in words)
    scores = (_best_scored(first, second) + _best_scored(second, first)) / 2
    return pd.DataFrame({"lag": LAGS, "score": scores, "simulated": responses.simulated})


def find_peak(scores: pd.DataFrame) -> Peak:
    """The best lag of `lag_scores`, and whether it stands out and is where it should be."""
    lags, values = scores.lag.to_numpy(), scores.score.to_numpy()
    lag = lags[values.argmax()]
    spread = np.sqrt(np.mean(values[np.abs(lags - lag) > 8] ** 2))
    if not values.max() > CLEAR_PEAK * spread:
        return Peak(lag, "unclear")
    return Peak(lag, "in time" if EXPECTED_LAGS[0] <= lag <= EXPECTED_LAGS[1] else "out of time")


def _best_scored(choosing: FloatArray, scoring: FloatArray) -> FloatArray:
    best = np.argsort(-np.abs(choosing))[:, : math.ceil(BEST_SHARE * choosing.shape[1])]
    return np.take_along_axis(np.sign(choosing) * scoring, best, axis=1).mean(axis=1)


def _without_drift(columns: FloatArray, tr: float) -> FloatArray:
    return columns - gaussian_filter1d(columns, DRIFT_SECONDS / tr, axis=0)
