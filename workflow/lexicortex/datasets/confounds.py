"""Tables of confounds, as fMRIPrep, SPM, FSL, AFNI and NumPy write them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError, suggest
from lexicortex.storage.delimited import as_number, read_all_columns

# fMRIPrep writes these only for a run that has any.
MAY_BE_ABSENT = ("cosine*", "non_steady_state_outlier*", "motion_outlier*")


def read_confounds(path: str, patterns: Sequence[str], n_trs: int) -> FloatArray:
    """The matching columns. A missing value, as in a derivative's first row, is the mean."""
    header, rows = read_all_columns(Path(path), n_trs)
    named = {column: name for column, name in enumerate(header) if name}
    chosen: set[int] = set()
    for pattern in patterns:
        matches = {column for column, name in named.items() if fnmatchcase(name, pattern.lower())}
        if rows and not matches and pattern not in MAY_BE_ABSENT:
            advice = suggest(pattern, named.values())
            raise InputError(f"dataset.clean.confounds: {path} has no {pattern!r}. {advice}")
        chosen |= matches
    values = np.empty((len(rows), len(chosen)))
    for row, (line, cells) in enumerate(rows):
        for place, column in enumerate(sorted(chosen)):
            if (value := as_number(cells[column])) is None or np.isinf(value):
                raise InputError(
                    f"{path}, line {line}: the confound {header[column]!r} is {cells[column]!r}. "
                    "Expected a finite number, or n/a. Correct it, or name the columns to use in "
                    "dataset.clean.confounds."
                )
            values[row, place] = value
    if len(rows) != n_trs:
        raise InputError(
            f"{path} has {len(rows)} rows of confounds, but its run has {n_trs} TRs. "
            "Expected a row for each TR before dataset.trim."
        )
    known = ~np.isnan(values)
    return np.where(known, values, values.sum(0, where=known) / np.maximum(known.sum(0), 1))
