"""A user's own arrays, with a row for each volume from the config's ``start`` on."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.arrays.resampling import rows_from
from lexicortex.datasets.run import Run
from lexicortex.errors import InputError
from lexicortex.features.feature_set import FeatureSet


@dataclass(frozen=True)
class OwnFeatures(FeatureSet):
    follows_onset = False

    arrays: Mapping[str, Path]

    def at(self, run: Run, n_trs: int) -> FloatArray:
        return rows_from(read_array(self.arrays[run.story]), run.first_row, n_trs)

    def width(self) -> int:
        return read_array(next(iter(self.arrays.values()))).shape[1]


def read_array(path: str | Path) -> FloatArray:
    """An array of shape (n_trs, n_dimensions)."""
    try:
        values = np.asarray(np.load(path), np.float32)
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise InputError(
            f"{path} is not an array of numbers saved by numpy.save. {error}"
        ) from error
    if values.ndim not in (1, 2) or not values.size or not np.isfinite(values).all():
        raise InputError(
            f"{path} has the shape {values.shape}, and {(~np.isfinite(values)).sum()} values that "
            "are NaN or infinite. Expected finite numbers in the shape (TRs, dimensions)."
        )
    return values.reshape(len(values), -1)
