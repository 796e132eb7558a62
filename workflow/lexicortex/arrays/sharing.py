"""Work on one matrix of inputs that holds for any targets, and so for any subject."""

from collections.abc import Callable, Hashable
from typing import Any

from lexicortex.arrays import Columns, FloatArray


class Shared:
    """A matrix that is always fitted on the same rows and folds, and keeps what that gave."""

    def __init__(self, matrix: Columns) -> None:
        self._values, self.kept = matrix[:, :], dict[Hashable, Any]()
        self.shape = self._values.shape

    def __getitem__(self, key: tuple[slice, slice], /) -> FloatArray:
        return self._values[key]


def unshared(X: Columns) -> Columns:
    """The matrix, for a fit on other rows or folds than its usual ones."""
    return X[:, :] if isinstance(X, Shared) else X


def once[T](X: Columns, key: Hashable, make: Callable[[], T]) -> T:
    """What ``make`` gives. If ``X`` is `Shared`, it is called only the first time."""
    if not isinstance(X, Shared):
        return make()
    if key not in X.kept:
        X.kept[key] = make()
    return X.kept[key]
