"""NSD as the Algonauts 2023 challenge packs it: a row for each image, a file for each side."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.datasets.recordings import open_recording
from lexicortex.errors import InputError
from lexicortex.errors.presence import explain_missing

IMAGE_NAME = re.compile(r"train-(\d+)_nsd-(\d+)\.png")


def read_row_images(folder: str | Path) -> IntArray:
    """The nsdId of each row. ``train-0001_nsd-00013.png`` says that the first is 13."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(explain_missing(folder))
    names = (IMAGE_NAME.fullmatch(path.name) for path in folder.iterdir())
    pairs = sorted((int(name[1]), int(name[2])) for name in names if name)
    if not pairs or [row for row, _ in pairs] != list(range(1, len(pairs) + 1)):
        raise InputError(
            f"{folder} holds {len(pairs)} images named like train-0001_nsd-00013.png. Expected "
            "one for each row from 1, with none missing. Unpack the subject's archive again."
        )
    return np.array([nsd_id for _, nsd_id in pairs])


def read_hemispheres(paths: Sequence[str], n_images: int) -> FloatArray:
    """The left and then the right vertices, in the shape (n_images, n_vertices)."""
    sides = []
    for path in paths:
        with open_recording(path) as recording:
            if recording.array.shape[:-1] != (n_images,):
                raise InputError(
                    f"{path} has the shape {recording.array.shape}, but training_images names "
                    f"{n_images} rows. Unpack the subject's archive again."
                )
            sides.append(recording.array)
    return np.hstack(sides)
