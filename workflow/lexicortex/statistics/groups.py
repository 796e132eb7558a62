"""Means over listeners, with errors that allow for both the listeners and the stimulus.

If each score has the variance v, and any two the covariance c, then their mean has (v − c)/n + c.
The spread between subjects shows v − c, and is all that a t-test uses. The c that a shared
stimulus adds shows in how alike the subjects' echoes are, and no n makes it smaller.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.statistics.bootstrap import CONFIDENCE
from lexicortex.statistics.echoes import LAG_SECONDS

FEWEST_SUBJECTS, FEWEST_ECHOES = 3, 8
ENOUGH_SUBJECTS = 10
"""With fewer, a test rests on their scores being normal, which they cannot show."""
NEIGHBOURS = 12
"""How many lags apart two echoes of slow series may still be alike."""


@dataclass(frozen=True)
class Scores:
    """Of one subject, in several regions.

    Attributes
    ----------
    values : array of shape (n_regions,), with NaN where it has none
    echoes : array of shape (n_lags, n_regions). Each has the variance of the value's error.
    n_blocks : that each story was tested in
    """

    values: FloatArray
    echoes: FloatArray
    n_blocks: float = 1

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.values - other.values, self.echoes - other.echoes, self.n_blocks)

    def test(self) -> dict[str, FloatArray]:
        """Within the subject."""
        variance = np.square(self.echoes).sum(axis=0) / max(len(self.echoes), 1)
        freedom = _freedom(self.echoes)
        return _t_test(self.values, variance * _widening(freedom, self.n_blocks), freedom)


class Tally:
    """The sums over subjects that a test needs, so that no more than one subject is held."""

    def __init__(self, n_regions: int) -> None:
        self._n, self._sum, self._squares = np.zeros((3, n_regions))
        self._heard, self._echoes, self._own = np.zeros((3, len(LAG_SECONDS), n_regions))

    def add(self, scores: Scores) -> None:
        known, lags = ~np.isnan(scores.values), slice(len(scores.echoes))
        values, echoes = (np.where(known, own, 0.0) for own in (scores.values, scores.echoes))
        self._n_blocks = scores.n_blocks
        self._n += known
        self._sum += values
        self._squares += values**2
        self._heard[lags] += known
        self._echoes[lags] += echoes
        self._own[lags] += echoes**2

    def test(self, between: float = 1) -> dict[str, FloatArray]:
        """The mean, its interval and its two-sided p, with Satterthwaite's degrees of freedom.

        ``between`` is how many times the spread of the subjects understates their part.
        """
        n = np.where(self._n > 0, self._n, np.nan)
        mean, others = self._sum / n, np.where(n >= FEWEST_SUBJECTS, n - 1, np.nan)
        of_subjects = between * np.maximum(self._squares / n - mean**2, 0) / others
        used = (2 * self._heard > self._n) & (self._heard > 1)
        pairs = np.where(used, self._heard * (self._heard - 1), np.inf) * used.sum(axis=0).clip(1)
        together, alone = ((own / pairs).sum(axis=0) for own in (self._echoes**2, self._own))
        of_echoes = _freedom(self._echoes[used.any(axis=1)])
        together, alone = (own * _widening(of_echoes, self._n_blocks) for own in (together, alone))
        variance = of_subjects + np.maximum(together - alone, 0)
        doubt = of_subjects**2 / others + together**2 / of_echoes
        freedom = np.maximum(
            variance**2 / np.where(doubt > 0, doubt, np.nan), np.minimum(others, of_echoes)
        )
        return {"n_subjects": self._n.astype(int), **_t_test(mean, variance, freedom)}


def _freedom(echoes: FloatArray) -> float:
    """How many independent echoes these are worth, by how alike neighbours are in all regions."""
    lengths = np.linalg.norm(echoes, axis=0)
    if len(echoes) < FEWEST_ECHOES or not (lengths > 0).any():
        return np.nan
    own = echoes[:, lengths > 0] / lengths[lengths > 0]
    alike = [(own[lag:] * own[:-lag]).sum(axis=0).mean() for lag in range(1, NEIGHBOURS + 1)]
    return float(len(own) / (1 + 2 * np.square(alike).sum()))


def _widening(freedom: float, n_blocks: float) -> float:
    """Echoes of few independent terms are too small, by an amount that simulated nulls gave."""
    return 1 + (2 + 1.75 * n_blocks) / freedom


def _t_test(
    value: FloatArray, variance: FloatArray, freedom: FloatArray | float
) -> dict[str, FloatArray]:
    from scipy.special import stdtr, stdtrit  # slow to import

    spread = np.sqrt(np.where(variance > 0, variance, np.nan))
    reach = spread * stdtrit(freedom, (1 + CONFIDENCE) / 2)
    p = 2 * stdtr(freedom, -np.abs(value) / spread)
    return {"value": value, "low": value - reach, "high": value + reach, "p": p}
