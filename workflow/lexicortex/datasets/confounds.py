"""Tables of confounds, as fMRIPrep, SPM, FSL, AFNI and NumPy write them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError, suggest
from lexicortex.storage.numbers import as_number, read_numbers

# fMRIPrep writes these only for a run that has any.
MAY_BE_ABSENT = ("cosine*", "non_steady_state_outlier*", "motion_outlier*")


def read_confounds(
    path: str, patterns: Sequence[str], n_trs: int, trim: Sequence[int] = (0, 0)
) -> FloatArray:
    """The matching columns. A missing value, as in a derivative's first row, is the mean.

    ``trim`` counts the rows at each end whose volumes the scan lacks.
    """
    table = read_numbers(Path(path), n_trs + sum(trim))
    places = [str(n) * any(cells) for n, cells in enumerate(table.columns(), start=1)]
    header, rows = [name.lower() for name in table.header] or places, table.rows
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
    if len(rows) != n_trs + sum(trim):
        advice = ""
        if (extra := len(rows) - n_trs) > 0:
            advice = (
                f" If the scan's file lacks the first {extra} volumes, set dataset.confounds_trim "
                f"to [{extra}, 0]."
            )
        raise InputError(
            f"{path} has {len(rows)} rows of confounds, but its run has {n_trs} TRs. Expected a "
            f"row for each TR before dataset.trim{f', and {sum(trim)} more' * any(trim)}.{advice}"
        )
    values = values[trim[0] :][:n_trs]
    known = ~np.isnan(values)
    return np.where(known, values, values.sum(0, where=known) / np.maximum(known.sum(0), 1))
