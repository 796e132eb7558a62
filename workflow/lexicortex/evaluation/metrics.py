"""Scores of predictions, in float64: at alpha 10²⁰ their squares underflow float32."""

import numpy as np

from lexicortex.arrays import FloatArray


def correlate(observed: FloatArray, predicted: FloatArray) -> FloatArray:
    """Pearson's r of each column of two arrays of shape (n_trs, n_targets).

    It is NaN where ``observed`` is constant, and 0 where only ``predicted`` is: a prediction that
    says nothing must count against its model.
    """
    a, b = _centre(observed), _centre(predicted)
    spread_a, spread_b = np.sqrt(_squares(a)), np.sqrt(_squares(b))
    scale = np.where(spread_b == 0, 1, spread_b) * np.where(spread_a == 0, np.nan, spread_a)
    return np.clip(np.einsum("ij,ij->j", a, b) / scale, -1, 1)


def r_squared(observed: FloatArray, predicted: FloatArray) -> FloatArray:
    """The coefficient of determination of each column, or NaN where ``observed`` is constant."""
    total = _squares(_centre(observed))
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


def unit_columns(values: FloatArray) -> FloatArray:
    """Centre the columns and give them length 1, or make them zero if they are constant or NaN."""
    centred = _centre(values)
    length = np.sqrt(_squares(centred))
    centred /= np.where(length > 0, length, 1)
    centred[:, ~(length > 0)] = 0
    return centred


def _centre(values: FloatArray) -> FloatArray:
    # Taking off the first row makes a constant column exactly zero, which its mean may not.
    centred = np.subtract(values, values[0], dtype=np.float64)
    centred -= centred.mean(axis=0)
    return centred


def _squares(values: FloatArray) -> FloatArray:
    return np.einsum("ij,ij->j", values, values)
