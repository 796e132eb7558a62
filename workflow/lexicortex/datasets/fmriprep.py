"""Find a subject's runs of a story among fMRIPrep's derivatives."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lexicortex.errors import InputError, suggest
from lexicortex.errors.presence import explain_missing

if TYPE_CHECKING:
    from lexicortex.settings.scans import FMRIPrep

ENDINGS = {
    "volume": ("_desc-preproc_bold.nii.gz", "_desc-preproc_bold.nii"),
    "gifti": ("_bold.func.gii",),
    "cifti": ("_bold.dtseries.nii",),
}
LONG_NAMES = {"ses": "session", "acq": "acquisition", "dir": "direction", "rec": "reconstruction"}
OF_A_REPEAT = {"session", "run", "direction"}
OF_A_FILE = {"hemi", "extension"}
AFTER_THE_RUN = re.compile(r"_(hemi|space|cohort|res|den|desc)-[^_]+|_bold\..*$")
type Entities = dict[str, str]


def find_runs(settings: FMRIPrep, subject: str, wanted: Entities) -> list[list[Path]]:
    """The files of each run, in order of session and run: one, or the left and the right."""
    folder = Path(settings.folder, f"sub-{subject.removeprefix('sub-')}")
    if not folder.is_dir():
        raise InputError(explain_missing(folder))
    if not (files := _index(folder, settings.format)):
        raise InputError(
            f"{folder} has no func/*{ENDINGS[settings.format][0]}. Check dataset.fmriprep.format."
        )
    # fMRIPrep names no space for the scanner's own.
    for key, value in ((LONG_NAMES.get(key, key), value) for key, value in wanted.items()):
        present = {entities.get(key, "none") for entities in files.values()}
        files = {f: e for f, e in files.items() if _plain(e.get(key, "none")) == _plain(value)}
        if not files:
            raise InputError(f"{folder} has no run with {key} {value!r}. {suggest(value, present)}")
    keys = {key for entities in files.values() for key in entities} - OF_A_REPEAT - OF_A_FILE
    varying = {key: sorted({own.get(key, "none") for own in files.values()}) for key in keys}
    if choices := {key: values for key, values in varying.items() if len(values) > 1}:
        raise InputError(f"{folder} has several of {choices}. Choose in dataset.fmriprep.entities.")

    runs: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for file, entities in files.items():
        runs[tuple(entities.get(key, "").zfill(20) for key in ("session", "run", "direction"))] += [
            file
        ]
    if len(runs) > 1 and not settings.repeats:
        raise InputError(
            f"{folder} has {len(runs)} runs of {wanted}. If each is the same story again, set "
            "dataset.fmriprep.repeats to true. If not, give each story its run in dataset.by_story."
        )
    expected = ("L", "R") if settings.format == "gifti" else (None,)
    for own in runs.values():
        if tuple(files[file].get("hemi") for file in own) != expected:
            raise InputError(
                f"one run has the files {', '.join(map(str, own))}. Expected one file or, for "
                "GIFTI, one for each hemisphere."
            )
    return [runs[key] for key in sorted(runs)]


def confounds_file(bold: Path) -> Path:
    """fMRIPrep called these regressors before release 20.2."""
    stem = AFTER_THE_RUN.sub("", bold.name)
    new, old = (
        bold.with_name(f"{stem}_desc-confounds_{n}.tsv") for n in ("timeseries", "regressors")
    )
    return old if old.exists(follow_symlinks=False) and not new.exists() else new


def mask_file(bold: Path) -> Path:
    return bold.with_name(bold.name.replace("_desc-preproc_bold.", "_desc-brain_mask."))


def _index(folder: Path, kind: str) -> dict[Path, Entities]:
    """A whole BIDSLayout can take minutes to build, and the workflow starts many times."""
    files = sorted([*folder.glob("func/sub-*"), *folder.glob("ses-*/func/sub-*")])
    return {file: _entities(file.name) for file in files if file.name.endswith(ENDINGS[kind])}


@cache
def _entities(name: str) -> Entities:
    from bids.layout import parse_file_entities  # slow to import, and most studies do without

    return {key: str(value) for key, value in parse_file_entities(f"/{name}").items()}


def _plain(value: str) -> str:
    """YAML reads 01 as 1."""
    return value.lstrip("0").casefold()
