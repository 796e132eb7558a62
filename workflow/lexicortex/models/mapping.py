"""What every mapping has: scikit-learn's interface, and the facts that a study needs of it."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lexicortex.arrays import Columns, FloatArray, Fold, Rows, contiguous_folds
from lexicortex.hardware import needs
from lexicortex.models.linear import Linear, linear_size

if TYPE_CHECKING:
    from lexicortex.protocols.protocol import Protocol
    from lexicortex.settings import StudySettings

DEFAULT_FOLDS = 5


class Training(NamedTuple):
    """How a study fits a mapping.

    Attributes
    ----------
    seed : what tells it from other fits of the same cell, whose scores are averaged
    standardize : whether inputs are z-scored, as targets always are, or only centred
    drift : if not 0, the features lose their running mean under a Gaussian of this many TRs
    validation : if not 0, the last share of the training rows, which is then the only fold
    """

    mapping: BaseMapping
    seed: int | None = None
    standardize: bool = True
    drift: float = 0
    validation: float = 0


class Predictor(typing.Protocol):
    """What a saved mapping is loaded as."""

    def predict(self, X: Columns, rows: Rows) -> FloatArray: ...


@dataclass(eq=False)
class BaseMapping(ABC):
    """A regressor whose parameters are its fields.

    It does not derive from scikit-learn's, since importing that takes longer than a small fit.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    """Its name within a sentence."""
    heading: ClassVar[str]
    tables: ClassVar[Mapping[str, int]] = {}
    """By direction, the numbers of its tables in the paper."""
    joint_form_of: ClassVar[str | None] = None
    """If it fits several feature sets at once, the mapping that its scores are set beside."""
    has_curves: ClassVar[bool] = False
    """Whether it learns ``training_loss``, ``validation_loss`` and ``epoch_kept``."""
    always_on_gpu: ClassVar[bool] = False

    @abstractmethod
    def _fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> None: ...

    @abstractmethod
    def _predict(self, X: Columns, rows: Rows) -> FloatArray: ...

    def learned(self) -> Mapping[str, NDArray[Any]]:
        """Arrays for the fit file. A choice among layers goes by ``validation_r2``, and each
        voxel's by ``voxel_validation_r2``.
        """
        return {}

    def state(self) -> Mapping[str, NDArray[Any]]:
        """Arrays of numbers from which `from_state` predicts as it does."""
        raise NotImplementedError

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray[Any]]) -> Predictor:
        return Linear.from_state(state)

    def saved_size(self, n_rows: int, n_inputs: int, n_targets: int) -> int:
        """About the most bytes in its `state`."""
        n_inputs *= len(getattr(self, "delays", [0]))
        return linear_size(n_rows, n_inputs, n_targets, self.n_decompositions)

    def fit(
        self, X: Any, y: Any, rows: Rows | None = None, folds: Sequence[Fold] | None = None
    ) -> Self:
        """Fit with no intercept, so centre both sides first.

        Parameters
        ----------
        X : matrix of shape (n_rows, n_inputs)
        y : matrix of shape (n_chosen, n_targets), or array of shape (n_chosen,)
        rows : the rows of ``X`` that ``y`` belongs to; by default all, as one run
        folds : positions among those rows, to validate on; by default, five stretches of time
        """
        self._is_vector = len(y.shape if hasattr(y, "shape") else np.shape(y)) == 1
        X, y = _as_matrix(X), _as_matrix(np.reshape(y, (-1, 1)) if self._is_vector else y)
        rows = rows or _every_row(X)
        if y.shape[0] != len(rows.index):
            raise ValueError(f"{len(rows.index)} rows are chosen, but Y has the shape {y.shape}.")
        if folds is None:
            folds = contiguous_folds(len(rows.index), DEFAULT_FOLDS)
        self._fit(X, y, rows, folds)
        self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: Any, rows: Rows | None = None) -> FloatArray:
        """Predict an array of shape (n_chosen, n_targets), or (n_chosen,)."""
        if not hasattr(self, "n_features_in_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        if (X := _as_matrix(X)).shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} columns, and had {self.n_features_in_} in fit.")
        predicted = self._predict(X, rows or _every_row(X))
        return predicted[:, 0] if self._is_vector else predicted

    def score(self, X: Any, y: Any) -> float:
        """The mean R² of the targets."""
        from sklearn.metrics import r2_score

        return float(r2_score(y, self.predict(X)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params():
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags

        targets = TargetTags(required=True, multi_output=True)
        return Tags("regressor", targets, regressor_tags=RegressorTags())

    @classmethod
    def for_study(
        cls, study: StudySettings, protocol: type[Protocol], direction: str
    ) -> list[Training]:
        """The fits of one cell of a study."""
        return [Training(cls())]

    def for_fit(self, widths: Sequence[int], *, gpu: bool = False) -> Self:
        """An unfitted copy, for feature sets of these widths."""
        return replace(self)

    @property
    def n_decompositions(self) -> int:
        """Of the inputs in one fit, which subjects may share."""
        return 1

    def needs(self, n_rows: int, n_inputs: int, n_targets: int, n_fits: int) -> needs.Needs:
        return needs.ridge(n_rows, n_inputs, n_targets, n_fits)

    def threads(self, cores: int, *, spans_stories: bool) -> int:
        return max(min(cores // 2, 8), 1) if spans_stories else 1


def _as_matrix(values: Any) -> Columns:
    """What is read a block at a time, as an HDF5 dataset is, stays unread."""
    if isinstance(values, np.ndarray | Sequence) or hasattr(values, "iloc"):
        values = np.asarray(values)
        values = values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
    if len(values.shape) != 2:
        raise ValueError(f"Expected a matrix with a row for each TR, but found {values.shape}.")
    return values


def _every_row(X: Columns) -> Rows:
    return Rows(np.arange(X.shape[0]), np.zeros(X.shape[0], int))
