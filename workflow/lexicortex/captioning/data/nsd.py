"""The Natural Scenes Dataset: which image each trial showed, and each session's betas."""

import zlib
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pandas as pd
import scipy.io
from nibabel.filebasedimages import ImageFileError
from scipy.io.matlab import MatReadError

from lexicortex.arrays import BLOCK_VALUES, FloatArray, IntArray, column_blocks
from lexicortex.datasets.grid import Grid
from lexicortex.errors import InputError

TRIALS = 750
"""In each session."""
SCALE = 300
"""The files hold percent signal change times this."""


def read_trial_images(design: str, row: int, n_sessions: int) -> IntArray:
    """The 0-based nsdId of each trial, for the subject in a 0-based row of ``subjectim``."""
    try:
        content = scipy.io.loadmat(design, variable_names=["masterordering", "subjectim"])
        order = content["masterordering"].ravel().astype(np.int64)
        images = content["subjectim"][row].astype(np.int64)
    except (OSError, ValueError, KeyError, IndexError, MatReadError) as error:
        raise InputError(
            f"{design} does not give masterordering and this subject's row of subjectim "
            f"({type(error).__name__}: {error}). Download nsd_expdesign.mat again."
        ) from error
    n_trials = n_sessions * TRIALS
    if len(order) < n_trials or min(order.min(), images.min()) < 1 or order.max() > len(images):
        raise InputError(
            f"{design} holds {len(order)} trials with indices from {order.min()} to {order.max()}. "
            f"Expected at least {n_trials}, counted from 1. Download nsd_expdesign.mat again."
        )
    return images[order[:n_trials] - 1] - 1


def read_stimulus_info(path: str, nsd_ids: IntArray) -> pd.DataFrame:
    """The columns ``cocoId`` and ``shared1000`` of some images, indexed by nsdId."""
    types = {"nsdId": int, "cocoId": int, "shared1000": bool}
    try:
        info = pd.read_csv(path, usecols=list(types), dtype=types).set_index("nsdId")
        return info.loc[np.unique(nsd_ids)]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{path} does not give the cocoId and shared1000 of every image that was shown "
            f"({str(error)[:200]}). Download nsd_stim_info_merged.csv again."
        ) from error


def read_session(path: str, grid: Grid) -> FloatArray:
    """One session's betas within the mask, in the shape (n_trials, n_voxels).

    The whole volume, a gigabyte at 1.8 mm, is never in memory.
    """
    try:
        betas = (_from_hdf5 if Path(path).suffix == ".hdf5" else _from_nifti)(path, grid)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, EOFError, ImageFileError, zlib.error) as error:
        raise InputError(f"{path} cannot be read. Download it again. {error}") from error
    betas /= SCALE
    return betas


def _from_nifti(path: str, grid: Grid) -> FloatArray:
    image = nibabel.load(path, keep_file_open=True)
    _check_shape(path, image.shape, (*grid.shape, TRIALS))
    grid.check_same(image, path, "Use this subject's own func1pt8mm files.")
    columns = np.ravel_multi_index(tuple(grid.voxels.T), grid.shape, order="F")
    betas = np.empty((TRIALS, len(columns)), np.float32)
    for trials in column_blocks(TRIALS, BLOCK_VALUES // int(np.prod(grid.shape))):
        volumes = image.dataobj[..., trials].T
        betas[trials] = volumes.reshape(len(volumes), -1).take(columns, axis=1)
    return betas


def _from_hdf5(path: str, grid: Grid) -> FloatArray:
    """MATLAB wrote these, so the axes come in reverse. Only the mask's part of a slice is read."""
    x, y, z = grid.voxels.T
    betas = np.empty((TRIALS, len(z)), np.float32)
    with h5py.File(path, "r") as file:
        _check_shape(path, file["betas"].shape, (TRIALS, *grid.shape[::-1]))
        for level in np.unique(z):
            here = np.flatnonzero(z == level)
            first = y[here].min()
            slab = file["betas"][:, level, first : y[here].max() + 1]
            betas[:, here] = slab[:, y[here] - first, x[here]]
    return betas


def _check_shape(path: str, found: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if found != expected:
        raise InputError(
            f"{path} has the shape {found}, but the mask and {TRIALS} trials make {expected}. "
            "Use this subject's own func1pt8mm files."
        )
