"""Find a subject's runs of a story among fMRIPrep's derivatives."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lexicortex.errors import InputError, suggest
from lexicortex.errors.presence import explain_missing

if TYPE_CHECKING:
    from lexicortex.settings.scans import FMRIPrep

ENDINGS = {
    "volume": ("_bold.nii.gz", "_bold.nii"),
    "gifti": ("_bold.func.gii",),
    "cifti": ("_bold.dtseries.nii",),
}
SHORT_NAMES = {"session": "ses", "acquisition": "acq", "direction": "dir", "reconstruction": "rec"}
SHORT_NAMES |= {"ceagent": "ce", "resolution": "res", "density": "den", "subject": "sub"}
OF_A_REPEAT = ("ses", "run", "dir")
OF_A_GRID = ("space", "cohort", "res")
ENTITY = re.compile(r"([^_-]+)-([^_.]+)")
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
    wanted = {SHORT_NAMES.get(key.lower(), key.lower()): value for key, value in wanted.items()}
    wanted = ({"desc": "preproc"} if settings.format == "volume" else {}) | wanted
    # fMRIPrep names no space for the scanner's own.
    for key, value in wanted.items():
        present = {entities.get(key, "none") for entities in files.values()}
        files = {f: e for f, e in files.items() if _plain(e.get(key, "none")) == _plain(value)}
        if not files:
            raise InputError(f"{folder} has no run with {key} {value!r}. {suggest(value, present)}")
    keys = {key for entities in files.values() for key in entities} - {*OF_A_REPEAT, "hemi"}
    varying = {key: sorted({own.get(key, "none") for own in files.values()}) for key in keys}
    if choices := {key: values for key, values in varying.items() if len(values) > 1}:
        raise InputError(f"{folder} has several of {choices}. Choose in dataset.fmriprep.entities.")

    runs: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for file, entities in files.items():
        runs[tuple(entities.get(key, "").zfill(20) for key in OF_A_REPEAT)].append(file)
    if len(runs) > 1 and not settings.repeats:
        raise InputError(
            f"{folder} has {len(runs)} runs of the task {wanted['task']!r}. If each is the same "
            "story again, set dataset.fmriprep.repeats to true. If not, give each story its run in "
            "dataset.by_story."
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
    return _companion(bold, "confounds", ("timeseries.tsv", "regressors.tsv"), ())


def mask_file(bold: Path) -> Path:
    return _companion(bold, "brain", ("mask.nii.gz", "mask.nii"), OF_A_GRID)


def _companion(bold: Path, desc: str, endings: Sequence[str], same: Sequence[str]) -> Path:
    """The file of the same run, fetched or not. All echoes share one, which names none of them."""
    own = _entities(bold.name) | {"desc": desc}
    for ending in endings:
        found = [(_entities(path.name), path) for path in bold.parent.glob(f"sub-*_{ending}")]
        fitting = [
            (len(theirs), path)
            for theirs, path in found
            if theirs.items() <= own.items()
            and all(
                theirs.get(key) == own.get(key) for key in ("desc", "task", *OF_A_REPEAT, *same)
            )
        ]
        if fitting:
            return max(fitting)[1]
    others = {"echo", "hemi", "den", "desc", *OF_A_GRID} - {*same}
    stem = "_".join(f"{key}-{value}" for key, value in own.items() if key not in others)
    return bold.with_name(f"{stem}_desc-{desc}_{endings[0]}")


def _index(folder: Path, kind: str) -> dict[Path, Entities]:
    files = sorted([*folder.glob("func/sub-*"), *folder.glob("ses-*/func/sub-*")])
    return {file: _entities(file.name) for file in files if file.name.endswith(ENDINGS[kind])}


def _entities(name: str) -> Entities:
    return dict(ENTITY.findall(name))


def _plain(value: str) -> str:
    """YAML reads 01 as 1."""
    return value.lstrip("0").casefold()
