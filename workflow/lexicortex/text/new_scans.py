"""A new scan of a study's subject, read and cleaned as the study's own were."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, FloatArray, column_blocks, varies
from lexicortex.datasets.cleaning import check_freedom
from lexicortex.datasets.downloads import read_manifest
from lexicortex.datasets.fmriprep import confounds_file
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scans import check_same_names, open_runs, open_scan
from lexicortex.errors import InputError
from lexicortex.errors.presence import check_fetched
from lexicortex.settings.dataset import Dataset
from lexicortex.storage.bundle import RESOURCES
from lexicortex.storage.digests import file_digest


def read_like(
    dataset: Dataset,
    known: Scan,
    files: Sequence[Path],
    confounds: Path | None = None,
    array: str | None = None,
) -> FloatArray:
    """One run, less ``dataset.trim``, as (n_trs, n_voxels). Repeats in one file are averaged.

    Parameters
    ----------
    known : one of the subject's scans in the study
    files : the run's file, or those of its two hemispheres
    confounds : its table, if the study regresses any out and fMRIPrep's does not lie beside it
    array : the name of the responses, in a file of several arrays
    """
    for path in files:
        check_fetched(path)
    if len(files) != len(known.runs[0]):
        raise InputError(f"Give one run, as {len(known.runs[0])} file(s) like {known.name}.")
    tables = [confounds] if confounds else []
    if known.confounds and dataset.fmriprep and not tables:
        tables = [confounds_file(files[0])]
    if tables and not known.confounds:
        raise InputError("The study regresses no confounds out, so it takes no table of them.")
    if known.confounds and not (tables and tables[0].is_file()):
        raise InputError("The study regresses confounds out. Give this run's table of them.")
    published = read_manifest(RESOURCES / "manifests/automated-brain-explanations.tsv").values()
    digest = file_digest(files[0]) if known.checksum else None
    scan = replace(
        known,
        runs=[[*map(str, files)]],
        confounds=[*map(str, tables)],
        checksum=digest if digest in {own.checksum for own in published} else None,
        array=array or (None if "{story}" in (dataset.array or "") else known.array),
        trim=dataset.trim,
        trims=(),
    )
    with open_scan(scan) as run:
        with open_runs(known) as (usual, *_):
            check_same_names({known.name: usual.names, scan.name: run.target_names})
        check_freedom(run.nuisance)
        n_repeats, n_trs, n_voxels = run.shape
        blocks = map(run.read, column_blocks(n_voxels, BLOCK_VALUES // (n_repeats * n_trs)))
        return np.hstack([np.where(varies(own).all(0), own.mean(0), np.nan) for own in blocks])
