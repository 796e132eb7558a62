"""Simulated betas in NSD's layout. They test the workflow, and say nothing about brains.

A trial's variance has four parts. The ``signal`` is a random linear mix of the mean embedding of
the image's captions. What the captions leave out of the image goes through the same mix, so neither
repeats nor voxels average it away. Then come noise that voxels share, and noise of their own.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import nibabel
import numpy as np
import pandas as pd
import scipy.io

from lexicortex.arrays import BoolArray, FloatArray
from lexicortex.arrays.seeds import named_generator
from lexicortex.captioning.data.coco import read_captions
from lexicortex.captioning.data.embedding_cache import Embed
from lexicortex.captioning.data.nsd import SCALE, TRIALS
from lexicortex.errors import InputError
from lexicortex.storage.atomic import atomic_write, write_text

REPEATS = 3
UNCAPTIONED, SHARED_NOISE, NOISE_RANK = 0.1, 0.16, 50
AFFINE = np.diag([1.8, 1.8, 1.8, 1])


def count_images(subjects: Sequence[Mapping[str, Any]], test_images: int) -> int:
    """As in NSD, all subjects see the test images, and each has the others to itself."""
    each = len(subjects[0]["betas"]) * TRIALS // REPEATS
    if test_images > each / 2:
        raise InputError(
            f"dataset.simulation.test_images is {test_images}, but a subject sees {each} images. "
            "Expected at most half. Lower it, or raise dataset.sessions."
        )
    return test_images + len(subjects) * (each - test_images)


def simulate_study(
    subjects: Mapping[str, Mapping[str, Any]],
    embed: Embed,
    *,
    voxels: int,
    test_images: int,
    signal: float,
    seed: int,
) -> None:
    """Write the design, masks and betas. The first images of the caption files are the shared."""
    common, *_ = everyone = list(subjects.values())
    n_images, captions = count_images(everyone, test_images), read_captions(common["coco"])
    if len(captions) < n_images:
        raise InputError(
            f"dataset.coco has captions for {len(captions)} images, and the simulation needs "
            f"{n_images}. Lower dataset.sessions, or take fewer subjects."
        )
    coco_ids = list(captions)[:n_images]
    vectors = embed([caption for image in coco_ids for caption in captions[image]])
    ends = np.cumsum([len(captions[image]) for image in coco_ids])
    meaning = np.array([own.mean(axis=0) for own in np.split(vectors, ends[:-1])])
    meaning = (meaning - meaning.mean(axis=0)) / meaning.std(axis=0)

    rng = named_generator(seed, "design")
    nsd_ids = rng.permutation(n_images)
    own = np.arange(test_images, n_images).reshape(len(subjects), -1)
    seen = np.hstack([np.tile(np.arange(test_images), (len(subjects), 1)), own])
    order = rng.permutation(np.repeat(np.arange(seen.shape[1]), REPEATS))
    design = {"masterordering": order[None] + 1, "subjectim": nsd_ids[seen] + 1}
    with atomic_write(common["design"]) as partial:
        scipy.io.savemat(partial, design)
    info = {"cocoId": coco_ids, "nsdId": nsd_ids, "shared1000": np.arange(n_images) < test_images}
    write_text(common["info"], pd.DataFrame(info).sort_values("nsdId", ignore_index=True).to_csv())

    for subject, files in subjects.items():
        rng = named_generator(seed, "betas", subject)
        shown = meaning[seen[files["row"]]]
        content = signal**0.5 * shown + UNCAPTIONED**0.5 * rng.standard_normal(shown.shape)
        tuning = rng.standard_normal((shown.shape[1], voxels)) / shown.shape[1] ** 0.5
        patterns = rng.standard_normal((NOISE_RANK, voxels)) * (SHARED_NOISE / NOISE_RANK) ** 0.5
        own_noise = (1 - signal - UNCAPTIONED - SHARED_NOISE) ** 0.5
        inside = _write_mask(files["mask"], voxels, rng)
        for path, images in zip(files["betas"], order.reshape(-1, TRIALS), strict=True):
            betas = content[images] @ tuning + rng.standard_normal((TRIALS, NOISE_RANK)) @ patterns
            betas += own_noise * rng.standard_normal(betas.shape)
            gain, offset = rng.uniform(0.5, 2, voxels), rng.normal(1, 1, voxels)
            write_session(path, betas * gain + offset, inside)


def write_session(path: str | Path, betas: FloatArray, inside: BoolArray) -> None:
    """Save betas of shape (n_trials, n_voxels) as NSD does, in NIfTI or in MATLAB's HDF5."""
    volume = np.zeros((*inside.shape, len(betas)), np.int16, order="F")
    volume[inside] = np.rint(betas.T * SCALE)
    if Path(path).suffix == ".hdf5":
        with atomic_write(path) as partial, h5py.File(partial, "w") as file:
            file["betas"] = volume.T
    else:
        _save(volume, path)


def _write_mask(path: str, voxels: int, rng: np.random.Generator) -> BoolArray:
    side = math.ceil(voxels ** (1 / 3))
    shape = (side, side + 2, side + 1)
    mask = rng.integers(-1, 1, shape, np.int16)
    mask.flat[rng.choice(mask.size, voxels, replace=False)] = 1
    _save(mask, path)
    return mask > 0


def _save(volume: Any, path: str | Path) -> None:
    image = nibabel.Nifti1Image(volume, AFFINE)
    image.header["descrip"] = "simulated"
    with atomic_write(path) as partial:
        nibabel.save(image, partial)
