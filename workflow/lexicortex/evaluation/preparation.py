"""Reduce one subject's responses, once, to the averages and reliabilities that fits need."""

from collections.abc import Mapping
from pathlib import Path

import h5py
import numpy as np

from lexicortex.arrays import BLOCK_VALUES, BoolArray, FloatArray, column_blocks, varies
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scans import Repeats, open_scan
from lexicortex.datasets.screening import Sample, find_faults, no_voxel_left, sample_runs
from lexicortex.errors import InputError, list_problems
from lexicortex.evaluation.metrics import correlate
from lexicortex.evaluation.reliability import (
    explainable_variance,
    halves,
    spearman_brown,
    variance_ratio,
)
from lexicortex.storage.hdf5 import create_stored

VOXELS_PER_CHUNK = 256


def prepare_responses(path: str | Path, scans: Mapping[str, Scan]) -> None:
    """Read each story's files once, in blocks of voxels, and write the subject's responses file."""
    samples: list[Sample] = []
    with create_stored(path, "responses") as stored:
        stored.attrs["simulated"] = False
        for story, scan in scans.items():
            with open_scan(scan) as recording:
                stored.attrs["simulated"] |= recording.simulated
                samples += sample_runs(story, scan, recording) if scan.screen else ()
                _prepare_story(stored.create_group(story), recording, scan)
        valid = [stored[story]["valid"][:] for story in scans]
        if len({len(own) for own in valid}) > 1:
            raise InputError(f"{', '.join(s.name for s in scans.values())} differ in voxels.")
        if problems := [*no_voxel_left(scans, valid), *find_faults(samples)]:
            raise list_problems("The scans cannot be used:", problems)


def _prepare_story(group: h5py.Group, recording: Repeats, scan: Scan) -> None:
    n_repeats, n_trs, n_voxels = recording.shape
    group.attrs.update(n_repeats=n_repeats, standardized=scan.standardize)
    # Repeats that were cleaned alike can be cleaned again through their averages.
    apart = n_repeats > 1 and bool(scan.confounds or scan.standardize)
    if scan.cutoff:
        group["drift"] = recording.drift
    for number, terms in enumerate(list(recording.nuisance.values())[: n_repeats if apart else 1]):
        group[f"nuisance{number}"] = terms
    n_chunks = max(BLOCK_VALUES // (n_repeats * n_trs * VOXELS_PER_CHUNK), 1)
    for block in column_blocks(n_voxels, n_chunks * VOXELS_PER_CHUNK):
        repeats = recording.read(block)
        for name, values in (_summarize(repeats) | ({"repeats": repeats} if apart else {})).items():
            if name not in group:
                shape = (*values.shape[:-1], n_voxels)
                chunks = (*shape[:-1], min(VOXELS_PER_CHUNK, n_voxels)) if shape[1:] else None
                group.create_dataset(name, shape, bool if name == "valid" else "f4", chunks=chunks)
            group[name][..., block] = values
    if n_repeats > 1 and group["valid"][:].any():
        ev = group["ev"][:]
        examples = [int(np.nanargmax(ev)), int(np.nanargmin(ev))]
        group["example_voxels"] = examples
        group["examples"] = [recording.read(slice(v, v + 1))[..., 0] for v in examples]


def _summarize(repeats: FloatArray) -> dict[str, FloatArray | BoolArray]:
    """A voxel with NaN, or without variance, in any repeat is NaN in every summary."""
    valid = varies(repeats).all(axis=0)
    repeats[..., ~valid] = np.nan
    repeats -= repeats.mean(axis=1, keepdims=True)
    if len(repeats) == 1:
        return {"valid": valid, "mean": repeats[0]}
    odd, even = halves(repeats)
    split_half = correlate(odd, even)
    return {
        "valid": valid,
        "mean": repeats.mean(axis=0),
        "odd": odd,
        "even": even,
        "split_half": split_half,
        "ev": explainable_variance(split_half),
        "variance_ratio": variance_ratio(repeats),
        "ceiling": spearman_brown(split_half, len(repeats)),
    }
