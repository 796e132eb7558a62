"""From single trials to one response an image: z-scored by session, then averaged."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import pandas as pd

from lexicortex.arrays import BoolArray, FloatArray, IntArray, column_blocks
from lexicortex.captioning.data import nsd
from lexicortex.captioning.data.algonauts import read_hemispheres
from lexicortex.captioning.data.stimuli import SPLITS, references
from lexicortex.datasets.grid import read_mask
from lexicortex.datasets.recordings import open_recording
from lexicortex.errors import InputError
from lexicortex.evaluation.scaling import Scaled
from lexicortex.storage.hdf5 import create_stored

log = logging.getLogger(__name__)

FEWEST_TRIALS = 10
"""That a mean and a standard deviation are taken from."""
VOXELS_PER_BLOCK = 2048


def average_trials(
    path: str | Path, files: Mapping[str, Any], trials: pd.DataFrame, captions: pd.DataFrame
) -> None:
    """Write each side's mean responses, with one session in memory at a time.

    A session is scaled by its trials of training and validation images, so no test image shapes
    what is trained on. A session of test images alone is scaled by its own.
    """
    sides = {side: list(references(captions, side)) for side in SPLITS}
    images = pd.Index([image for side in sides.values() for image in side])
    image_of = images.get_indexer(trials.image)
    is_test = trials.image.isin(sides["test"]).to_numpy()
    sums = np.zeros(0, np.float32)
    for name, rows, values in _sessions(files, trials):
        if not sums.size:
            sums = np.zeros((len(images), values.shape[1]), np.float32)
        scaled = standardize(values, ~is_test[rows] | is_test[rows].all(), name)
        for image, trial in zip(image_of[rows], scaled, strict=True):
            sums[image] += trial
    repeats = np.bincount(image_of)
    sums /= repeats[:, None].astype(np.float32)
    with create_stored(path, "image_responses") as file:
        file.attrs["simulated"] = _is_simulated(files)
        start = 0
        for side, names in sides.items():
            own = slice(start, start := start + len(names))
            file[f"{side}/images"], file[f"{side}/repeats"] = names, repeats[own]
            file[f"{side}/responses"] = sums[own]


def standardize(values: FloatArray, basis: BoolArray, name: str) -> FloatArray:
    """z-score each voxel by the trials in ``basis``. One that is constant or NaN there is zero."""
    if basis.sum() < FEWEST_TRIALS:
        raise InputError(
            f"{name} has {basis.sum()} trials to z-score by, not counting test images. "
            f"Expected at least {FEWEST_TRIALS}. Join small sessions."
        )
    if (bad := np.isinf(values).any(axis=1) | np.isnan(values).all(axis=1)).any():
        raise InputError(
            f"{name}: trial {bad.argmax() + 1} holds infinity, or nothing but NaN. Remove it from "
            "the array and from the table."
        )
    scaled, result = Scaled([values], np.flatnonzero(basis), True), np.empty(values.shape, "f4")
    for block in column_blocks(values.shape[1], VOXELS_PER_BLOCK):
        result[:, block] = scaled[:, block]
    dead = np.count_nonzero(~result.any(axis=0))
    if dead > values.shape[1] / 2:
        raise InputError(
            f"{name}: {dead} of {values.shape[1]} voxels are constant or hold NaN. "
            "Mask them out, or remove the trials that hold NaN."
        )
    log.info("%s: %d voxels are constant or hold NaN, and count as zero.", name, dead)
    return result


def _sessions(
    files: Mapping[str, Any], trials: pd.DataFrame
) -> Iterator[tuple[str, IntArray, FloatArray]]:
    """Each session's name, its rows among the trials, and their responses."""
    if "betas" in files:
        grid = read_mask(files["mask"], "nilearn")
        sessions = np.arange(len(trials)).reshape(-1, nsd.TRIALS)
        for path, rows in zip(files["betas"], sessions, strict=True):
            yield path, rows, nsd.read_session(path, grid)
    elif "hemispheres" in files:
        paths = files["hemispheres"]
        yield " and ".join(paths), np.arange(len(trials)), read_hemispheres(paths, len(trials))
    else:
        with open_recording(path := files["responses"]) as recording:
            for session, rows in trials.groupby("session", sort=False).indices.items():
                yield f"{path}, session {session}" if session else path, rows, recording.array[rows]


def _is_simulated(files: Mapping[str, Any]) -> bool:
    if "mask" in files:
        return nibabel.load(files["mask"]).header["descrip"].item().startswith(b"simulated")
    with open_recording(files.get("responses") or files["hemispheres"][0]) as recording:
        return recording.simulated
