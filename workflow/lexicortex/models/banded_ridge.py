"""Ridge regression over several feature sets, with a penalty for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from lexicortex.arrays import Columns, FloatArray, Fold, IntArray, Rows
from lexicortex.arrays.sharing import once
from lexicortex.hardware.devices import NUMPY, Device, cuda_if_any
from lexicortex.hardware.needs import Needs
from lexicortex.models.components import principal_axes
from lexicortex.models.delays import delay
from lexicortex.models.linear import Linear, Term, project_bands, split_bands
from lexicortex.models.mapping import BaseMapping, Training
from lexicortex.models.ridge import (
    DEFAULT_ALPHAS,
    Decomposition,
    Solution,
    decompose_inputs,
    solve_targets,
)
from lexicortex.models.sharing import SharedRidge

if TYPE_CHECKING:
    from lexicortex.protocols.protocol import Protocol
    from lexicortex.settings import StudySettings

WEIGHT_DECADES = 2.5
"""How far apart the weights of two bands may lie, short of leaving one out."""


@dataclass(eq=False)
class BandedRidge(BaseMapping):
    """Try weightings of the bands, and give each target the weighting and alpha that validate best.

    Weighting a band's kernel by w is the same as giving that band the penalty α / w. Bands are
    first scaled to equal variance, so that one number can stand against a thousand.

    Attributes
    ----------
    widths : the columns of ``X`` in each band, which lie side by side; by default, all are one
    n_weightings : how many to try
    components : if given, each band is cut to this many principal components
    shared : if not 0, all targets take one weighting, and a `SharedRidge` of this rank is fitted
    """

    name = "banded_ridge"
    label, heading = "banded ridge", "Banded ridge"
    joint_form_of = "ridge"

    widths: Sequence[int] | None = None
    delays: Sequence[int] = (1, 2, 3, 4)
    alphas: Sequence[float] = DEFAULT_ALPHAS
    n_weightings: int = 16
    components: int | None = None
    shared: int = 0
    device: Device = NUMPY

    @classmethod
    def for_study(
        cls, study: StudySettings, protocol: type[Protocol], direction: str
    ) -> list[Training]:
        own = study.ridge
        banded = cls(
            None, own.delays, own.alphas, study.banded.weightings, own.components, own.shared
        )
        return [Training(banded, drift=(own.drift or 0) / study.dataset.tr)]

    def for_fit(self, widths: Sequence[int], *, gpu: bool = False) -> Self:
        return replace(self, widths=widths, device=cuda_if_any() if gpu else self.device)

    @property
    def n_decompositions(self) -> int:
        return self.n_weightings if len(self.widths or ()) > 1 else 1

    def needs(self, n_rows: int, n_inputs: int, n_targets: int, n_fits: int) -> Needs:
        n_fits *= self.n_decompositions
        return super().needs(n_rows, n_inputs * len(self.delays), n_targets, n_fits)

    def _fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> None:
        if self.widths is not None and sum(self.widths) != X.shape[1]:
            raise ValueError(
                f"The widths sum to {sum(self.widths)}, but X has {X.shape[1]} columns."
            )
        axes = partial(principal_axes, rows=rows.index, n_axes=self.components, device=self.device)
        self._axes = once(X, "axes", lambda: [*map(axes, self._split(X))])
        bands = self._reduce(X)
        self._variances = np.array([np.square(band[rows.index]).mean(0).sum() for band in bands])
        self._weightings = weightings(len(bands), self.n_weightings)
        self._winner = np.zeros(Y.shape[1], int)
        self._alphas, least = np.empty(Y.shape[1]), np.full(Y.shape[1], np.inf)
        kept: dict[int, tuple[IntArray, Solution]] = {}
        for number, weights in enumerate(self._weightings):
            new = solve_targets(
                once(X, number, partial(self._decompose, bands, weights, rows, folds)), Y
            )
            errors = np.full_like(least, new.common_error) if self.shared else new.errors
            better = errors < least
            least[better], self._winner[better] = errors[better], number
            self._alphas[better] = new.alphas[better]
            kept[number] = np.arange(len(least)), new
            # Only each target's best weights are kept, so memory does not grow with the search.
            kept = {
                n: (targets[still], own.of_targets(still))
                for n, (targets, own) in kept.items()
                if (still := self._winner[targets] == n).any()
            }
        self._models: dict[int, tuple[IntArray, Solution | SharedRidge]] = dict(kept)
        self._fitted = np.zeros(len(least), bool)
        for targets, own in kept.values():
            self._fitted[targets] = own.coordinates.any(axis=0)
        n_validated = sum(len(validation) for _, validation in folds)
        self._explained, self._of_each = -least.mean() / n_validated, -least / n_validated
        if self.shared:
            ((number, (targets, first)),) = kept.items()
            self._of_each = -first.errors / n_validated
            design = self._design(bands, self._weightings[number], rows)
            shared = SharedRidge(design, Y, folds, first.common_alpha, self.shared)
            self._models = {number: (targets, shared)}
            self._alphas[:] = first.common_alpha

    def _decompose(
        self, bands: Sequence[FloatArray], weights: FloatArray, rows: Rows, folds: Sequence[Fold]
    ) -> Decomposition:
        design = self._design(bands, weights, rows)
        return decompose_inputs(design, folds, self.alphas, precomputed=False, device=self.device)

    def _predict(self, X: Columns, rows: Rows) -> FloatArray:
        bands = self._reduce(X)
        predicted = np.empty((len(rows.index), len(self._winner)), np.float32)
        for number, (targets, model) in self._models.items():
            design = partial(self._design, bands, self._weightings[number], rows)
            if isinstance(model, Solution):
                basis = once(X, (number, rows.index.tobytes()), lambda: model.basis(design()))  # noqa: B023
                predicted[:, targets] = basis @ model.coordinates
            else:
                predicted[:, targets] = model.predict(design())
        return predicted

    def learned(self) -> dict[str, FloatArray]:
        """Each target's alpha and its weight for each band, or NaN where it held nothing to fit."""
        return {
            "alphas": np.where(self._fitted, self._alphas, np.nan),
            "band_weights": np.where(self._fitted, self._weightings[self._winner].T, np.nan),
            "validation_r2": np.array(self._explained),
            "voxel_validation_r2": self._of_each,
        }

    def state(self) -> dict[str, NDArray[Any]]:
        widths = self.widths or [self.n_features_in_]
        reduced = [w if a is None else a.shape[1] for w, a in zip(widths, self._axes, strict=True)]
        terms = []
        for number, (targets, model) in self._models.items():
            own, right = (
                (model.directions(), model.coordinates)
                if isinstance(model, Solution)
                else model.factors
            )
            weights = self._weightings[number]
            used, scales = (
                np.tile(np.repeat(v, reduced), len(self.delays))
                for v in (weights > 0, self._scales(weights))
            )
            left = np.zeros((len(used), own.shape[1]), np.float32)
            left[used] = scales[used, None] * own
            terms.append(Term.smallest(targets, left, right))
        return Linear(self.delays, widths, self._axes, terms).state()

    def _scales(self, weights: FloatArray) -> FloatArray:
        """The bands keep their total variance, so alphas mean what they do without bands."""
        variances = np.where(self._variances > 0, self._variances, 1)
        return np.sqrt(weights * self._variances.sum() / variances)

    def _split(self, X: Columns) -> list[FloatArray]:
        return split_bands(X, X.shape[1:] if self.widths is None else self.widths)

    def _reduce(self, X: Columns) -> list[FloatArray]:
        return project_bands(self._split(X), self._axes)

    def _design(self, bands: Sequence[FloatArray], weights: FloatArray, rows: Rows) -> FloatArray:
        scales = self._scales(weights)
        used = [band * float(s) for band, s, w in zip(bands, scales, weights, strict=True) if w]
        return delay(np.hstack(used), rows, self.delays)


def weightings(n_bands: int, n_weightings: int) -> FloatArray:
    """Rows that sum to 1: all bands alike, some left out, and then an even spread of others.

    Every band is tried alone, and of up to three bands every subset, so that adding a band to a
    model leaves the smaller model within reach.
    """
    if n_bands == 1:
        return np.ones((1, 1))
    subsets = list(product((1, 0), repeat=n_bands))[:-1] if n_bands <= 3 else np.eye(n_bands)
    plain = np.array(subsets if n_bands <= 3 else [np.ones(n_bands), *subsets])
    # Multiples of powers of this root fill a cube evenly at any count (Roberts's sequence).
    root = np.roots([1, *[0] * (n_bands - 1), -1, -1]).real.max()
    steps = np.arange(1, n_weightings - len(plain) + 1)[:, None]
    spread = 10 ** (WEIGHT_DECADES * ((0.5 + steps / root ** np.arange(1, n_bands + 1)) % 1))
    weights = np.vstack([plain, spread])
    return weights / weights.sum(axis=1, keepdims=True)
