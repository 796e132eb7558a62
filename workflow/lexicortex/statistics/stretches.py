"""Each stretch of a story's part in r, by which listeners can be compared at any onset.

To first order, r is the mean over time of ``y p − r (y² + p²) / 2 + r``, for z-scored ``y`` and
``p``. So a stretch's sum of that, less its share of r, is its part in the error of r. A chance
match between the features and the story raises the same stretches in every listener.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lexicortex.arrays import FloatArray, IntArray

IN_A_STORY, FEWEST_IN_A_SPLIT = 48, 8
SECONDS_PER_TERM, MOST_TERMS, FEWEST_TERMS = 30, 24, 4
MANY_STORIES = 7


class Stretches(NamedTuple):
    """Of one test side.

    Attributes
    ----------
    times : the second of the story in the middle of each
    shares : of the test side's TRs
    parts : array of shape (n_stretches, n_targets), whose columns sum to r
    """

    story: str
    times: FloatArray
    shares: FloatArray
    parts: FloatArray


def divide(trs: IntArray, n_trs: int) -> tuple[IntArray, FloatArray, FloatArray]:
    """Cut some of a story's TRs into stretches. Give their first places, middles and shares."""
    n_stretches = min(max(round(IN_A_STORY * len(trs) / n_trs), FEWEST_IN_A_SPLIT), len(trs))
    firsts = np.arange(n_stretches) * len(trs) // n_stretches
    sizes = np.diff(firsts, append=len(trs))
    return firsts, np.add.reduceat(trs + 0.5, firsts) / sizes, sizes / len(trs)


def r_parts(y: FloatArray, p: FloatArray, firsts: IntArray) -> FloatArray:
    """For columns that are centred, and of length 1."""
    shares = np.diff(firsts, append=len(y))[:, None] / len(y)
    products, squares = (np.add.reduceat(own, firsts) for own in (y * p, y * y + p * p))
    return products + products.sum(axis=0) * (shares - squares / 2)


class Timeline:
    """Stories end to end, and the slowest cosines over them.

    Stretches near each other have like errors, but the weights of slow cosines are independent,
    and each has the variance that the sum of all has. Of many stories, only the cosines that are
    slower than one are used, so that the differences between stories count in full.
    """

    def __init__(self, sides: Iterable[tuple[str, FloatArray]]) -> None:
        spans: dict[str, tuple[float, float]] = {}
        for story, times in sides:
            first, last = spans.get(story, (np.inf, -np.inf))
            half = np.diff(times).mean() / 2
            spans[story] = min(first, times[0] - half), max(last, times[-1] + half)
        lengths = [spans[story][1] - spans[story][0] for story in sorted(spans)]
        ends = np.cumsum(lengths)
        self._shifts: Mapping[str, float] = {
            story: end - spans[story][1] for story, end in zip(sorted(spans), ends, strict=True)
        }
        self._seconds = float(sum(lengths))
        most = len(spans) - 1 if len(spans) >= MANY_STORIES else MOST_TERMS
        self.n_terms = min(int(self._seconds / SECONDS_PER_TERM), most, MOST_TERMS)

    def errors(self, splits: Sequence[Stretches]) -> FloatArray:
        """The error of the splits' mean r, as (n_terms, n_targets). Squares sum to its variance."""
        times = np.concatenate([own.times + self._shifts[own.story] for own in splits])
        parts = np.vstack([own.parts for own in splits], dtype=np.float32) / len(splits)
        shares = np.concatenate([own.shares for own in splits]) / len(splits)
        cosines = np.cos(np.pi * np.arange(1, self.n_terms + 1)[:, None] * times / self._seconds)
        cosines -= (cosines @ shares)[:, None]
        return np.sqrt(2 / max(self.n_terms, 1)) * cosines.astype(np.float32) @ parts
