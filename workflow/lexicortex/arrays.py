"""Array types, and blocks of columns for arrays that do not fit in memory."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Fold = tuple[IntArray, IntArray]
"""The training rows and the validation rows of one cross-validation fold."""

BLOCK_VALUES = 2**22
"""How many values a pass over a large array holds at a time."""


class Columns(Protocol):
    """A matrix that gives its columns as ``matrix[:, start:stop]``, as an HDF5 dataset does."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: tuple[slice, slice], /) -> FloatArray: ...


def column_blocks(n_columns: int, width: int) -> list[slice]:
    """Cover the columns with consecutive slices of at most ``width``."""
    width = max(width, 1)
    return [slice(start, min(start + width, n_columns)) for start in range(0, n_columns, width)]
