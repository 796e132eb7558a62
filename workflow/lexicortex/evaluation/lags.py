"""Check that the responses follow the words by about as long as blood takes."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, column_blocks, unit_columns
from lexicortex.evaluation.responses import Responses
from lexicortex.features.word_rate import WordRate
from lexicortex.stimulus.timing import Timing

LAGS = np.arange(-40, 41)
"""Seconds from the word to the response."""
EXPECTED_LAGS = (2, 8)
DRIFT_SECONDS = 8
BEST_SHARE = 0.02
CLEAR_IN_TIME, CLEAR_ELSEWHERE = 4, 5
"""How many times the spread of the distant lags' scores a peak must reach.

Chance has ten times as many lags to peak at outside the expected ones.
"""


class Peak(NamedTuple):
    lag: float
    verdict: Literal["in time", "out of time", "unclear"]

    def warning(self, subject: str, story: str | None = None) -> str:
        """What to do about a peak that is out of time."""
        error = self.lag - sum(EXPECTED_LAGS) / 2
        which, key = (f" to {story}", "that story's start") if story else ("", "dataset.start")
        return (
            f"{subject}'s responses{which} follow word rate best at a lag of {self.lag:g} s, where "
            f"{EXPECTED_LAGS[0]} to {EXPECTED_LAGS[1]} s is expected. Before you use its scores, "
            f"check {key}: it may be about {abs(error):g} s too {'high' if error > 0 else 'low'}."
        )


def lag_scores(
    responses: Responses, words: Mapping[str, pd.DataFrame], timings: Mapping[str, Timing]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How well word rate alone predicts the voxels that follow it best, at each lag.

    The voxels and their signs are chosen on one half of each story and scored on the other, so the
    score is zero on average without a signal. Slow drift, which correlates by chance, is removed.

    Returns
    -------
    pooled : the score of all stories together
    by_story : the score of each story on the voxels that the others choose, at their own best lag
        That finds a peak in one story far more often than its own halves would.
    """
    valid, n_trs = responses.valid(*words), sum(responses.lengths[story] for story in words)

    def halves_of(story: str) -> FloatArray:
        return _correlations(responses.series(story), words[story], timings[story])[..., valid]

    # Keeping every story's correlations would take gigabytes, so they are computed twice.
    total = np.zeros((2, len(LAGS), valid.sum()), np.float32)
    for story in words:
        total += responses.lengths[story] * halves_of(story)
    pooled: FloatArray = _across_halves(total) / n_trs
    scores = dict.fromkeys(words, pooled)
    for story in words if len(words) > 1 else ():
        others = total - responses.lengths[story] * (own := halves_of(story))
        choosing = others[:, _across_halves(others).argmax()].sum(axis=0, keepdims=True)
        scores[story] = _best_scored(choosing, own.mean(axis=0))

    def table(values: FloatArray, **labels: str) -> pd.DataFrame:
        return pd.DataFrame(labels | {"lag": LAGS, "score": values}).assign(
            simulated=responses.simulated
        )

    return table(pooled), pd.concat(table(own, story=story) for story, own in scores.items())


def find_peak(scores: pd.DataFrame) -> Peak:
    """The best lag of `lag_scores`, and whether it stands out and is where it should be."""
    lags, values = scores.lag.to_numpy(), scores.score.to_numpy()
    lag = lags[values.argmax()]
    spread = np.sqrt(np.mean(values[np.abs(lags - lag) > 8] ** 2))
    expected = EXPECTED_LAGS[0] <= lag <= EXPECTED_LAGS[1]
    if not values.max() > (CLEAR_IN_TIME if expected else CLEAR_ELSEWHERE) * spread:
        return Peak(lag, "unclear")
    return Peak(lag, "in time" if expected else "out of time")


def story_peaks(by_story: pd.DataFrame) -> dict[str, Peak]:
    return {story: find_peak(own) for story, own in by_story.groupby("story", sort=False)}


def lag_warnings(subject: str, pooled: Peak, stories: Mapping[str, Peak]) -> list[str]:
    """One for each story that is out of time, or one for all if no story says otherwise."""
    late = {story: peak for story, peak in stories.items() if peak.verdict == "out of time"}
    differ = any(
        own.verdict != "unclear" and abs(own.lag - pooled.lag) > 2 for own in stories.values()
    )
    if pooled.verdict == "out of time" and not differ:
        return [pooled.warning(subject)]
    return [peak.warning(subject, story) for story, peak in late.items()]


def _correlations(series: Columns, words: pd.DataFrame, timing: Timing) -> FloatArray:
    """Of each voxel with word rate, in the shape (2 halves, n_lags, n_voxels)."""
    n_trs, n_voxels = series.shape
    shifted = (Timing(timing.tr, timing.start - lag) for lag in LAGS)
    rates = np.hstack([own.resample(words, WordRate.values(words), n_trs) for own in shifted])
    rates = _without_drift(rates.astype(np.float32), timing.tr)
    correlations = np.empty((2, len(LAGS), n_voxels), np.float32)
    for block in column_blocks(n_voxels, BLOCK_VALUES // n_trs):
        values = _without_drift(series[:, block], timing.tr)
        for half, rows in zip(correlations, np.array_split(np.arange(n_trs), 2), strict=True):
            half[:, block] = unit_columns(rates[rows]).T @ unit_columns(values[rows])
    return correlations


def _across_halves(correlations: FloatArray) -> FloatArray:
    first, second = correlations
    return (_best_scored(first, second) + _best_scored(second, first)) / 2


def _best_scored(choosing: FloatArray, scoring: FloatArray) -> FloatArray:
    n_best = math.ceil(BEST_SHARE * choosing.shape[1])
    best = np.argpartition(-np.abs(choosing), n_best - 1)[:, :n_best]
    return np.take_along_axis(np.sign(choosing) * scoring, best, axis=1).mean(axis=1)


def _without_drift(columns: FloatArray, tr: float) -> FloatArray:
    return columns - gaussian_filter1d(columns, DRIFT_SECONDS / tr, axis=0)
