"""The ridge solver as a scikit-learn estimator."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from lexicortex.arrays import FloatArray
from lexicortex.hardware.devices import Device
from lexicortex.models.ridge import DEFAULT_ALPHAS, solve_ridge


class RidgeCV(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Ridge regression that picks each target's alpha by cross-validated squared error.

    There is no intercept, as in himalaya by default: centre ``X`` and ``Y`` first. Targets are
    solved in blocks, so ``Y`` may be an HDF5 dataset larger than memory. The result is float32
    when ``X`` is, and float64 otherwise.

    Parameters
    ----------
    alphas : array of shape (n_alphas,)
        Positive penalties to try. Of two that score alike, the larger wins.
    cv : int, scikit-learn splitter, or list of (train, validation) rows
        An int gives that many contiguous folds.
    kernel : "linear" or "precomputed"
        With "precomputed", ``fit`` takes ``XX'`` and ``predict`` takes ``X_new X'``.
    device : str, optional
        A torch device such as "cuda", which then does the heavy work. Arrays stay NumPy's.

    Attributes
    ----------
    best_alphas_ : array of shape (n_targets,)
    coef_ : array of shape (n_features, n_targets)
        The weights, computed when asked for. With a precomputed kernel they are the dual weights.
    """

    def __init__(
        self,
        alphas: ArrayLike = DEFAULT_ALPHAS,
        cv: Any = 5,
        kernel: Literal["linear", "precomputed"] = "linear",
        device: str | None = None,
    ) -> None:
        self.alphas = alphas
        self.cv = cv
        self.kernel = kernel
        self.device = device

    def fit(self, X: ArrayLike, y: Any, groups: ArrayLike | None = None) -> Self:
        """Choose the alphas, then fit on all rows.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
        y : array of shape (n_samples, n_targets) or (n_samples,)
            Or anything with a ``shape`` that slices as ``y[:, start:stop]``.
        groups : array of shape (n_samples,), for splitters that need them
        """
        inputs = validate_data(self, X, dtype=[np.float64, np.float32])
        if y is None:
            raise ValueError("RidgeCV requires y to be passed, but the target y is None.")
        if hasattr(y, "iloc") or len(getattr(y, "shape", ())) != 2:
            y = np.asarray(y)
        self._single_target = len(y.shape) == 1
        targets = y[:, None] if self._single_target else y
        if self.kernel not in ("linear", "precomputed"):
            raise ValueError(f"kernel is {self.kernel!r}; expected 'linear' or 'precomputed'.")
        rows = np.arange(len(inputs))
        splits = check_cv(self.cv).split(inputs, groups=groups)
        folds = [(rows[train], rows[validation]) for train, validation in splits]
        self._solution = solve_ridge(
            inputs,
            targets,
            folds,
            self.alphas,
            precomputed=self.kernel == "precomputed",
            device=Device(self.device),
        )
        self.best_alphas_ = self._solution.alphas
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict each target under its own alpha.

        Returns
        -------
        array of shape (n_samples, n_targets) or (n_samples,)
        """
        check_is_fitted(self)
        predictions = self._solution.predict(validate_data(self, X, dtype=np.float64, reset=False))
        return predictions[:, 0] if self._single_target else predictions

    @property
    def coef_(self) -> FloatArray:
        weights = self._solution.weights()
        return weights[:, 0] if self._single_target else weights

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
