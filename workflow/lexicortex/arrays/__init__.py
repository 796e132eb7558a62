"""Array types, blocks of columns for arrays that do not fit in memory, and rows of runs."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.floating[Any]]
type IntArray = NDArray[np.integer[Any]]
type BoolArray = NDArray[np.bool_]
type Fold = tuple[IntArray, IntArray]
"""The training rows and the validation rows of one cross-validation fold."""

BLOCK_VALUES = 2**23
"""How many values a pass over a large array holds at a time."""
MAX_RANK = 32_000
"""The largest matrix to decompose. Beyond it, LAPACK's workspace outgrows its 32-bit sizes."""


class Columns(Protocol):
    """A matrix that gives its columns as ``matrix[:, start:stop]``, as an HDF5 dataset does."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: tuple[slice, slice], /) -> FloatArray: ...


def column_blocks(n_columns: int, width: int) -> list[slice]:
    """Cover the columns with consecutive slices of at most ``width``."""
    width = max(width, 1)
    return [slice(start, min(start + width, n_columns)) for start in range(0, n_columns, width)]


def contiguous_folds(n_rows: int, n_folds: int) -> list[Fold]:
    """Validate on each stretch of the rows in turn, and train on all the others."""
    places = np.arange(n_rows)
    return [(np.delete(places, own), own) for own in np.array_split(places, n_folds)]


def centre_columns(values: FloatArray) -> FloatArray:
    """In float64."""
    # Taking off the first row makes a constant column exactly zero, which its mean may not.
    centred = np.subtract(values, values[0], dtype=np.float64)
    centred -= centred.mean(axis=0)
    return centred


def unit_columns(values: FloatArray) -> FloatArray:
    """Centre the columns and give them length 1, or make them zero if they are constant or NaN."""
    centred = centre_columns(values)
    return _divide(centred, np.sqrt(np.einsum("ij,ij->j", centred, centred)))


def unit_rows(values: FloatArray) -> FloatArray:
    """Give the rows length 1, or make them zero if they are zero or NaN."""
    return _divide(values.copy().T, np.linalg.norm(values, axis=1)).T


def _divide(columns: FloatArray, lengths: FloatArray) -> FloatArray:
    columns /= np.where(lengths > 0, lengths, 1)
    columns[:, ~(lengths > 0)] = 0
    return columns


def varies(series: FloatArray) -> BoolArray:
    """Which columns are finite, and differ over time by more than float32's rounding."""
    highest, lowest = series.max(axis=-2), series.min(axis=-2)
    with np.errstate(invalid="ignore"):
        rounding = 4 * np.finfo(np.float32).eps * np.maximum(highest, -lowest)
        return highest - lowest > rounding


def refuse_nan(values: FloatArray, block: slice) -> None:
    """Name the first column of a block that is not finite, by its place in the whole matrix."""
    if not (finite := np.isfinite(values)).all():
        column = block.start + finite.all(axis=0).argmin()
        raise ValueError(f"Column {column} contains NaN or infinity. Leave it out.")


def stretches(mask: BoolArray) -> IntArray:
    """The start and the end of each run of True, in the shape (n_runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


@dataclass(frozen=True)
class Rows:
    """Some of the rows of several runs that are laid end to end.

    Attributes
    ----------
    index : array of shape (n_chosen,), ascending
    runs : array of shape (n_rows,)
        The run that each row belongs to, chosen or not.
    """

    index: IntArray
    runs: IntArray

    def within(self, run: int) -> IntArray:
        """The chosen rows of one run, counted from its start."""
        return self.index[self.runs[self.index] == run] - np.argmax(self.runs == run)

    def earlier(self, delay: int) -> IntArray:
        """The row ``delay`` TRs before each chosen row, or -1 where that is outside its run."""
        source = self.index - delay
        inside = (source >= 0) & (source < len(self.runs))
        inside[inside] = self.runs[source[inside]] == self.runs[self.index[inside]]
        return np.where(inside, source, -1)
