"""The place of each column of a response array in a NIfTI volume."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import nibabel
import numpy as np
from nibabel.filebasedimages import ImageFileError
from numpy.typing import NDArray

from lexicortex.arrays import BoolArray, FloatArray, IntArray
from lexicortex.errors import InputError
from lexicortex.storage.atomic import atomic_write

type Order = Literal["nilearn", "pycortex"]
"""Columns are ``volume[mask]`` for nilearn, and ``volume.T[mask.T]`` for pycortex."""


@dataclass(frozen=True)
class Grid:
    """A volume's shape and position, and the voxel of each column.

    Attributes
    ----------
    shape : the volume's size along its three axes, as nibabel gives them
    affine : array of shape (4, 4), from voxel indices to millimetres
    voxels : array of shape (n_voxels, 3), of indices
    space : NIfTI's code for what the millimetres refer to, such as 4 for MNI
    """

    shape: tuple[int, ...]
    affine: FloatArray
    voxels: IntArray
    space: int = 2

    def positions(self) -> FloatArray:
        """The centre of each voxel, in millimetres."""
        return nibabel.affines.apply_affine(self.affine, self.voxels)

    def volume(self, values: NDArray[Any], outside: float = np.nan) -> NDArray[Any]:
        """Put one value a column in its place."""
        volume = np.full(self.shape, outside, values.dtype)
        volume[tuple(self.voxels.T)] = values
        return volume

    def save(self, values: FloatArray, path: Path, description: str = "") -> None:
        """Write a NIfTI file, with NaN wherever there is no value."""
        image = nibabel.Nifti1Image(self.volume(values.astype(np.float32)), self.affine)
        image.set_sform(self.affine, self.space)
        image.header.set_xyzt_units("mm")
        image.header["descrip"] = description
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as partial:
            nibabel.save(image, partial)

    def check_same(self, image: Any, path: str | Path, advice: str, *, placed: bool = True) -> None:
        """Refuse a volume of another shape or, if it is ``placed``, of another position."""
        if image.shape[:3] != self.shape:
            problem = f"has the shape {image.shape[:3]}, but the mask has {self.shape}"
        elif placed and not np.allclose(image.affine, self.affine, atol=0.01):
            problem = "has the mask's shape, but another position or orientation (its affine)"
        else:
            return
        raise InputError(f"{path} {problem}. {advice}")


def read_mask(path: str | Path, order: Order) -> Grid:
    """The grid of the voxels that are above zero in a mask."""
    image, values = read_volume(path)
    inside = values > 0
    if not inside.any():
        raise InputError(f"{path} has no voxel above zero. Check dataset.anatomy.mask.")
    return grid_of(image, inside, order)


def grid_of(image: Any, inside: BoolArray, order: Order) -> Grid:
    voxels = np.argwhere(inside) if order == "nilearn" else np.argwhere(inside.T)[:, ::-1]
    space = int(image.header["sform_code"]) or int(image.header["qform_code"]) or 2
    return Grid(inside.shape, image.affine, voxels, space)


def whole_labels(values: FloatArray, path: str | Path) -> IntArray:
    """NaN is no label."""
    labels = np.nan_to_num(values).clip(-1, 2**31 - 1)
    if np.abs(labels - labels.round()).max(initial=0) > 1e-3:
        raise InputError(
            f"{path} holds fractions. Expected one whole number a region. If it was resampled, "
            "do that again by nearest neighbour."
        )
    return labels.round().astype(int)


def read_volume(path: str | Path) -> tuple[Any, FloatArray]:
    """One 3-D image, and its values."""
    try:
        image = nibabel.Nifti1Image.from_image(nibabel.squeeze_image(nibabel.load(path)))
        if image.ndim == 3:
            return image, image.get_fdata()
    except (OSError, EOFError, ImageFileError, AttributeError) as error:
        raise InputError(f"{path} cannot be read as a NIfTI volume. {error}") from error
    raise InputError(f"{path} has the shape {image.shape}. Expected one 3-D volume.")
