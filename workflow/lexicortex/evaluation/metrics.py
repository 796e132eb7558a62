"""Scores of predictions, in float64: at alpha 10²⁰ their squares underflow float32."""

import numpy as np

from lexicortex.arrays import FloatArray, centre_columns


def correlate(observed: FloatArray, predicted: FloatArray) -> FloatArray:
    """Pearson's r of each column of two arrays of shape (n_trs, n_targets).

    It is NaN where ``observed`` is constant, and 0 where only ``predicted`` is: a prediction that
    says nothing must count against its model.
    """
    a, b = centre_columns(observed), centre_columns(predicted)
    spread_a, spread_b = np.sqrt(_squares(a)), np.sqrt(_squares(b))
    scale = np.where(spread_b == 0, 1, spread_b) * np.where(spread_a == 0, np.nan, spread_a)
    return np.clip(np.einsum("ij,ij->j", a, b) / scale, -1, 1)


def r_squared(observed: FloatArray, predicted: FloatArray) -> FloatArray:
    """The coefficient of determination of each column, or NaN where ``observed`` is constant."""
    total = _squares(centre_columns(observed))
    residual = _squares(np.subtract(observed, predicted, dtype=np.float64))
    return 1 - residual / np.where(total == 0, np.nan, total)


def cosine(observed: FloatArray, predicted: FloatArray) -> FloatArray:
    """The cosine similarity of each row, or NaN where either row is zero."""
    a, b = observed.astype(np.float64).T, predicted.astype(np.float64).T
    scale = np.sqrt(_squares(a)) * np.sqrt(_squares(b))
    return np.einsum("ij,ij->j", a, b) / np.where(scale == 0, np.nan, scale)


def normalize_r(r: FloatArray, ceiling: FloatArray, *, clip: bool) -> FloatArray:
    """``r / √ρ``, clipped to [0, 1] if asked, and NaN where the ceiling ρ is not positive."""
    normalized = r / np.sqrt(np.where(ceiling > 0, ceiling, np.nan))
    return np.clip(normalized, 0, 1) if clip else normalized


def normalize_r_squared(r2: FloatArray, ceiling: FloatArray) -> FloatArray:
    """``R² / ρ``, and NaN where the ceiling ρ is not positive."""
    return r2 / np.where(ceiling > 0, ceiling, np.nan)


def _squares(values: FloatArray) -> FloatArray:
    return np.einsum("ij,ij->j", values, values)
