"""Time series as text: a row for each TR, and a column for each parcel."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.storage.delimited import counts
from lexicortex.storage.numbers import as_number, as_numbers, read_numbers

MAX_MEGABYTES = 500
UNLIKELY_RISE = 30
TRANSPOSED = (
    "It looks transposed. Save it with TRs before voxels, or set dataset.transpose to true."
)


def read_series(path: Path, *, transposed: bool = False) -> tuple[FloatArray, list[str]]:
    """A matrix of TRs by series, and the names of its series if it has any."""
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path} is over {MAX_MEGABYTES} MB of text. Save it as .npy or HDF5.")
    table = read_numbers(path)
    if table.gaps and not transposed:
        raise InputError(
            f"{path}, line {table.gaps[0]} is empty, and may be a TR without values or no TR at "
            "all. Fill it in, or delete it."
        )
    series, headings, row_names = list[FloatArray](), list[str](), list[str]()
    for place, cells in enumerate(table.columns()):
        heading, values = "".join(table.header[place:][:1]), as_numbers(cells)
        if not (heading or any(cells)) or (not series and _numbers_the_rows(cells, values)):
            continue
        if values is not None:
            series.append(values)
            headings.append(heading)
        elif series and heading and not any(map(str.isdigit, "".join(cells))):
            continue  # notes
        elif series or row_names or 2 * sum(as_number(c) is None for c in cells) <= len(cells):
            line, cell = next((n, r[place]) for n, r in table.rows if as_number(r[place]) is None)
            raise InputError(
                f"{path}, line {line}: found {cell[:40]!r}. Expected a number, or n/a."
            )
        elif transposed:
            row_names = list(cells)
        else:
            raise InputError(f"{path} has names such as {cells[0]!r} before its rows. {TRANSPOSED}")
    matrix = np.array(series, ndmin=2) if transposed else np.array(series, ndmin=2).T
    names = row_names if transposed else headings * all(headings)
    # What rises at every TR is a clock, and no response.
    kept = ~(matrix[1:] > matrix[:-1]).all(axis=0) | (len(matrix) < UNLIKELY_RISE)
    if not (matrix := matrix[:, kept]).size:
        raise InputError(f"{path} holds no series of numbers.")
    return matrix, list(compress(names, kept))


def _numbers_the_rows(cells: Sequence[str], values: FloatArray | None) -> bool:
    """As pandas does, and AFNI with a file's name and its volumes ``0[?]``, ``1[?]`` and so on."""
    is_one_text = values is None and len(set(cells)) == 1
    return len(cells) > 1 and (is_one_text or counts([cell.partition("[")[0] for cell in cells]))
