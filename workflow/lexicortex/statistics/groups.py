"""Means over listeners, with errors that allow for both the listeners and the stimulus.

If each score has the variance v, and any two the covariance c, then their mean has (v − c)/n + c.
The spread between subjects shows v − c, and is all that a t-test uses. The c that a shared
stimulus adds shows in how alike the subjects' errors are over time, and no n makes it smaller.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.statistics.bootstrap import CONFIDENCE
from lexicortex.statistics.stretches import FEWEST_TERMS

FEWEST_SUBJECTS = 3
ENOUGH_SUBJECTS = 10
"""With fewer, a test rests on their scores being normal, which they cannot show."""


@dataclass(frozen=True)
class Scores:
    """Of one subject, in several regions.

    Attributes
    ----------
    values : array of shape (n_regions,), with NaN where it has none
    errors : array of shape (n_terms, n_regions), from `Timeline.errors`
    """

    values: FloatArray
    errors: FloatArray

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.values - other.values, self.errors - other.errors)

    def test(self) -> dict[str, FloatArray]:
        """Within the subject."""
        n_terms, variance = len(self.errors), np.square(self.errors, dtype=float).sum(axis=0)
        return _t_test(self.values, variance, n_terms if n_terms >= FEWEST_TERMS else np.nan)


class Tally:
    """The sums over subjects that a test needs, so that no more than one subject is held."""

    def __init__(self, n_terms: int, n_regions: int) -> None:
        self._n, self._sum, self._squares, self._variance = np.zeros((4, n_regions))
        self._errors = np.zeros((n_terms, n_regions))

    def add(self, scores: Scores) -> None:
        known = ~np.isnan(scores.values)
        values, errors = (
            np.where(known, own, np.float64(0)) for own in (scores.values, scores.errors)
        )
        self._n += known
        self._sum += values
        self._squares += values**2
        self._errors += errors
        self._variance += (errors**2).sum(axis=0)

    def test(self, between: float = 1) -> dict[str, FloatArray]:
        """The mean, its interval and its two-sided p, with Satterthwaite's degrees of freedom.

        ``between`` is how many times the spread of the subjects understates their part.
        """
        n_terms, n = len(self._errors), np.where(self._n > 0, self._n, np.nan)
        mean, others = self._sum / n, np.where(n >= FEWEST_SUBJECTS, n - 1, np.nan)
        of_subjects = between * np.maximum(self._squares / n - mean**2, 0) / others
        of_mean = (self._errors**2).sum(axis=0)
        variance = of_subjects + np.maximum(of_mean - self._variance, 0) / (n * others)
        terms = n_terms if n_terms >= FEWEST_TERMS else np.nan
        doubt = of_subjects**2 / others + (of_mean / (n * others)) ** 2 / terms
        freedom = np.maximum(
            variance**2 / np.where(doubt > 0, doubt, np.nan), np.minimum(others, terms)
        )
        return {"n_subjects": self._n.astype(int), **_t_test(mean, variance, freedom)}


def _t_test(
    value: FloatArray, variance: FloatArray, freedom: FloatArray | float
) -> dict[str, FloatArray]:
    from scipy.special import stdtr, stdtrit  # slow to import

    spread = np.sqrt(np.where(variance > 0, variance, np.nan))
    reach = spread * stdtrit(freedom, (1 + CONFIDENCE) / 2)
    p = 2 * stdtr(freedom, -np.abs(value) / spread)
    return {"value": value, "low": value - reach, "high": value + reach, "p": p}
