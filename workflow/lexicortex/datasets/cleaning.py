"""Take trends and confounds out of a run."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray
from lexicortex.delimited import read_all_columns
from lexicortex.errors import InputError, suggest

# fMRIPrep writes these only for a run that has any.
MAY_BE_ABSENT = ("cosine*", "non_steady_state_outlier*", "motion_outlier*")


def read_confounds(path: str, patterns: Sequence[str], n_trs: int) -> FloatArray:
    """The matching columns. A missing value, as in a derivative's first row, is the mean."""
    table = read_all_columns(Path(path))
    if len(table) != n_trs:
        raise InputError(
            f"{path} has {len(table)} rows below its header, but its run has {n_trs} TRs. "
            "Expected named columns, with a row for each TR before dataset.trim."
        )
    chosen = []
    for pattern in patterns:
        matches = [name for name in table if fnmatchcase(name, pattern.lower())]
        if not matches and pattern not in MAY_BE_ABSENT:
            advice = suggest(pattern, table.columns)
            raise InputError(f"dataset.clean.confounds: {path} has no {pattern!r}. {advice}")
        chosen += matches
    try:
        text = table[list(dict.fromkeys(chosen))].replace({"n/a": "nan", "": "nan"})
        values: pd.DataFrame = text.replace(",", ".", regex=True).astype(float)
    except ValueError as error:
        raise InputError(f"{path}: expected numbers in the columns {chosen}. {error}") from None
    return values.fillna(values.mean()).fillna(0).to_numpy()


def clean_run(
    run: FloatArray, confounds: FloatArray | None, *, detrend: bool, standardize: bool
) -> FloatArray:
    """Clean an array of shape (n_trs, n_voxels). A voxel with no signal becomes NaN.

    Otherwise its rounding error would be scaled up to look like one.
    """
    from nilearn.signal import clean  # slow to import, and many studies come cleaned

    live = np.isfinite(run).all(axis=0) & (run != run[0]).any(axis=0)
    cleaned = np.full_like(run, np.nan)
    if live.any():
        cleaned[:, live] = clean(
            run[:, live] - run[:, live].mean(axis=0),
            detrend=detrend,
            standardize="zscore_sample" if standardize else None,
            confounds=confounds if confounds is not None and confounds.size else None,
            filter=False,
        )
    return cleaned
