"""Ridge regression from several earlier or later TRs at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from lexicortex.arrays import Columns, FloatArray, Fold, Rows
from lexicortex.arrays.sharing import once
from lexicortex.hardware.devices import NUMPY, Device, cuda_if_any
from lexicortex.hardware.needs import Needs
from lexicortex.models.banded_ridge import BandedRidge
from lexicortex.models.delays import delay, delayed_kernel, delayed_product
from lexicortex.models.linear import Linear, Term
from lexicortex.models.mapping import BaseMapping, Training
from lexicortex.models.ridge import DEFAULT_ALPHAS, Decomposition, decompose_inputs, solve_targets

if TYPE_CHECKING:
    from lexicortex.protocols.protocol import Protocol
    from lexicortex.settings import StudySettings

MAX_DELAYED_VALUES = 2**26
"""Wide inputs with more delayed values than this are used through their kernel alone."""


@dataclass(eq=False)
class DelayedRidge(BaseMapping):
    """Predict row ``t`` from the inputs at ``t − d``, for each delay ``d``.

    Inputs outside a row's own run count as zero. A negative delay looks ahead.
    """

    name = "ridge"
    label, heading = "ridge regression", "Ridge"
    tables = {"encoding": 4, "decoding": 6}

    delays: Sequence[int] = (1, 2, 3, 4)
    alphas: Sequence[float] = DEFAULT_ALPHAS
    device: Device = NUMPY

    @classmethod
    def for_study(
        cls, study: StudySettings, protocol: type[Protocol], direction: str
    ) -> list[Training]:
        own = study.ridge
        if protocol.as_published:  # its decoder looks back, as its encoder does
            return [Training(cls(own.delays, own.repeat_split_alphas), standardize=False)]
        if direction == "decoding":  # the brain follows the word
            return [Training(cls([-delay for delay in own.delays], own.alphas))]
        mapping: BaseMapping = cls(own.delays, own.alphas)
        if own.components or own.shared:
            mapping = BandedRidge(None, own.delays, own.alphas, 1, own.components, own.shared)
        return [Training(mapping, drift=(own.drift or 0) / study.dataset.tr)]

    def for_fit(self, widths: Sequence[int], *, gpu: bool = False) -> Self:
        return replace(self, device=cuda_if_any() if gpu else self.device)

    def needs(self, n_rows: int, n_inputs: int, n_targets: int, n_fits: int) -> Needs:
        return super().needs(n_rows, n_inputs * len(self.delays), n_targets, n_fits)

    def learned(self) -> dict[str, FloatArray]:
        """Each target's alpha, or NaN where the target held nothing to fit; and the share of the
        z-scored targets' variance that was explained on the folds, in all and for each.
        """
        fitted = self._ridge.coordinates.any(axis=0)
        return {
            "alphas": np.where(fitted, self._ridge.alphas, np.nan),
            "validation_r2": np.array(-self._ridge.errors.mean() / self._n_validated),
            "voxel_validation_r2": -self._ridge.errors / self._n_validated,
        }

    def state(self) -> dict[str, NDArray[Any]]:
        targets, right = np.arange(len(self._ridge.alphas)), self._ridge.coordinates
        if self._training is None:
            term = Term.smallest(targets, self._ridge.directions(), right)
        else:  # its directions are still those of the training rows
            left, has_few = self._ridge.directions(), len(targets) <= len(right)
            left = delayed_product(*self._training, self.delays, left @ right if has_few else left)
            term = Term(targets, [left]) if has_few else Term.smallest(targets, left, right)
        return Linear(self.delays, [self.n_features_in_], [None], [term]).state()

    def _fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> None:
        n_rows, width = len(rows.index), X.shape[1] * len(self.delays)
        wide = width > n_rows and width * n_rows > MAX_DELAYED_VALUES
        self._training = (X, rows) if wide else None

        def decompose() -> Decomposition:
            design = self._design(X, rows)
            return decompose_inputs(
                design, folds, self.alphas, precomputed=wide, device=self.device
            )

        self._ridge = solve_targets(once(X, "decomposition", decompose), Y)
        self._n_validated = sum(len(validation) for _, validation in folds)

    def _predict(self, X: Columns, rows: Rows) -> FloatArray:
        basis = once(X, rows.index.tobytes(), lambda: self._ridge.basis(self._design(X, rows)))
        return basis @ self._ridge.coordinates

    def _design(self, X: Columns, rows: Rows) -> FloatArray:
        if self._training is None:
            return delay(X[:, :], rows, self.delays)
        return delayed_kernel(X, rows, *self._training, self.delays)
