"""Files that hold arrays by name: HDF5, NumPy's .npz, and MATLAB's .mat in both versions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from lexicortex.errors import InputError, suggest

USUAL_NAMES = ("individual_repeats", "data")


@dataclass(frozen=True)
class Reordered:
    """An array that is not yet read, with its axes in another order. Only the last is indexed."""

    array: Any
    axes: Sequence[int]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.array.shape[axis] for axis in self.axes)

    @property
    def dtype(self) -> Any:
        return self.array.dtype

    def __getitem__(self, key: tuple[Any, slice]) -> Any:
        index = [key[-1] if axis == self.axes[-1] else slice(None) for axis in sorted(self.axes)]
        return self.array[tuple(index)].transpose(self.axes)


def transposed(array: Any) -> Reordered:
    """With its last two axes swapped."""
    own = array if isinstance(array, Reordered) else Reordered(array, range(len(array.shape)))
    return Reordered(own.array, [*own.axes[:-2], *own.axes[:-3:-1]])


def open_container(path: Path, name: str | None, stack: ExitStack) -> tuple[Any, bool]:
    """The array of that name, or of a usual one, or the only matrix; and if it is simulated."""
    if path.suffix.lower() == ".npz":
        with np.load(path) as archive:
            return _choose(dict(_of_archive(archive, name)), name, path), False
    if path.suffix.lower() == ".mat" and not h5py.is_hdf5(path):
        from scipy.io.matlab import MatReadError, loadmat  # slow to import

        try:
            return _choose(
                dict(_of_struct(loadmat(path, struct_as_record=False))), name, path
            ), False
        except (MatReadError, TypeError, IndexError) as error:
            raise OSError(error) from error
    file, arrays = stack.enter_context(h5py.File(path, "r")), {}

    def note(key: str, own: Any) -> None:
        is_text = own.attrs.get("MATLAB_class") == b"char"
        if isinstance(own, h5py.Dataset) and not (key.startswith("#") or is_text):
            arrays[key.replace("/", ".")] = own

    file.visititems(note)
    array = _choose(arrays, name and name.strip("/").replace("/", "."), path)
    if "MATLAB_class" in array.attrs:  # which stores the axes in reverse
        array = Reordered(array, range(array.ndim)[::-1])
    return array, bool(file.attrs.get("simulated", False))


def _of_archive(archive: Any, name: str | None) -> Iterator[tuple[str, Any]]:
    for key in [name] if name and name in archive else archive:
        try:
            yield key, archive[key]
        except ValueError as error:
            if "pickle" not in str(error):  # a pickle can run code, and holds no matrix
                raise


def _of_struct(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if key.startswith("_") or not isinstance(value, np.ndarray):
            continue
        if value.size == 1 and hasattr(value.flat[0], "_fieldnames"):
            yield from _of_struct(vars(value.flat[0]), f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _choose(arrays: Mapping[str, Any], name: str | None, path: Path) -> Any:
    if name:
        if name not in arrays:
            raise InputError(f"dataset.array: {path} has no {name!r}. {suggest(name, arrays)}")
        return arrays[name]
    matrices = [
        key
        for key, own in arrays.items()
        if own.dtype.kind in "fiu" and sum(size > 1 for size in own.shape or ()) > 1
    ]
    chosen = [key for key in USUAL_NAMES if key in arrays][:1] or matrices
    if len(chosen) != 1:
        shapes = {key: own.shape for key, own in list(arrays.items())[:20]}
        raise InputError(
            f"{path} holds {shapes}. Expected one matrix, or one named 'individual_repeats' or "
            "'data'. Name the responses in dataset.array."
        )
    return arrays[chosen[0]]
