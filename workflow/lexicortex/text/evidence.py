"""How well some words explain a scan: an encoding model, under the noise that it leaves.

With residuals r that are white over time and space, the log likelihood is −|r|²/2. A word adds Δ to
the prediction of the few TRs that it touches, and so changes that by r·Δ − |Δ|²/2.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexicortex.arrays import FloatArray, Rows, unit_columns
from lexicortex.arrays.resampling import LANCZOS_LOBES
from lexicortex.models.delays import delay
from lexicortex.stimulus.timing import resample


class Footprint(NamedTuple):
    """From row ``first`` on, a word's share in each lag's weights: (n_touched, n_lags)."""

    first: int
    shares: FloatArray


@dataclass(frozen=True)
class Evidence:
    """An encoding model of whitened responses.

    Attributes
    ----------
    centre, axes : take a word's states to its features, as ``(states − centre) @ axes``
    weights : array of shape (n_lags, n_features + 1, n_channels), for lags 0, 1, 2, ...
        The last feature is 1 for every word.
    voxels, patterns : take a z-scored scan to its targets, as ``scan[:, voxels] @ patterns``
    memory : array of shape (order, n_targets), with which each target's noise follows its past
    whitener : array of shape (n_targets, n_channels)
    rate : array of shape (n_delays × n_targets,), from later TRs to a TR's words less their mean
    """

    centre: FloatArray
    axes: FloatArray
    weights: FloatArray
    voxels: np.ndarray
    patterns: FloatArray
    memory: FloatArray
    whitener: FloatArray
    delays: np.ndarray
    rate: FloatArray
    mean_rate: FloatArray

    def targets(self, scan: FloatArray) -> FloatArray:
        return standardized(scan[:, self.voxels]) @ self.patterns

    def word_positions(self, scan: FloatArray) -> FloatArray:
        """In TRs. Each TR's predicted words lie evenly within it, and fractions carry over."""
        targets = self.targets(scan)
        later = delayed(targets, (-self.delays).tolist())
        total = np.cumsum([0, *np.maximum(later @ self.rate + self.mean_rate, 1e-3)])
        return np.interp(np.arange(0.5, total[-1]), total, np.arange(len(total)))

    def residual(self, scan: FloatArray, positions: FloatArray, resampling: str) -> FloatArray:
        """What is left of the whitened scan if each word is an average one."""
        counts = resample(positions, np.ones((len(positions), 1)), len(scan), resampling)
        expected = delayed(counts - counts.mean(), range(len(self.weights))) @ self.weights[:, -1]
        observed = innovations(self.targets(scan), self.memory) @ self.whitener
        return (observed - expected).astype(np.float32)

    def footprint(self, position: float, n_trs: int, resampling: str) -> Footprint:
        first = max(int(position) - LANCZOS_LOBES, 0)
        n_touched = min(2 * LANCZOS_LOBES + len(self.weights), n_trs - first)
        own = resample(np.array([position - first]), np.ones((1, 1)), n_touched, resampling)
        return Footprint(first, delayed(own, range(len(self.weights))).astype(np.float32))

    def effects(self, states: FloatArray) -> FloatArray:
        """Each word's response at each lag, in the shape (n_words, n_lags, n_channels)."""
        effects = (states - self.centre) @ self.axes @ self._flat_weights
        return effects.reshape(len(states), len(self.weights), -1)

    @cached_property
    def _flat_weights(self) -> FloatArray:
        return np.hstack([*self.weights[:, :-1]])


def standardized(run: FloatArray) -> FloatArray:
    """Each column z-scored, or zero if it is constant or has NaN."""
    return (unit_columns(run) * np.sqrt(len(run))).astype(np.float32)


def delayed(run: FloatArray, delays: Sequence[int]) -> FloatArray:
    return delay(run, Rows(np.arange(len(run)), np.zeros(len(run), int)), delays)


def innovations(run: FloatArray, memory: FloatArray) -> FloatArray:
    """What each column's own past does not predict of it."""
    past = delayed(run, range(1, len(memory) + 1)).reshape(len(run), *memory.shape)
    return run - (past * memory).sum(axis=1)
