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


def has_runs(settings: FMRIPrep, subject: str, wanted: Entities) -> bool:
    """Whether a subject did the task in that run or session, whatever forms it was saved in."""
    files = _index(Path(settings.folder, f"sub-{subject}"), settings.format).values()
    which = {k: _plain(v) for k, v in _short(wanted).items() if k in ("task", *OF_A_REPEAT)}
    return any(all(_plain(own.get(k, "none")) == v for k, v in which.items()) for own in files)


def _short(wanted: Entities) -> Entities:
    return {SHORT_NAMES.get(key.lower(), key.lower()): value for key, value in wanted.items()}


def find_runs(settings: FMRIPrep, subject: str, wanted: Entities) -> list[list[Path]]:
    """The files of each run, in order of session and run: one, or the left and the right."""
    folder = Path(settings.folder, f"sub-{subject.removeprefix('sub-')}")
    if not folder.is_dir():
        raise InputError(explain_missing(folder))
    if not (files := _index(folder, settings.format)):
        raise InputError(
            f"{folder} has no func/*{ENDINGS[settings.format][0]}. Check dataset.fmriprep.format."
        )
    wanted = ({"desc": "preproc"} if settings.format == "volume" else {}) | _short(wanted)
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


def events_file(root: Path, scan: Path) -> Path:
    """The events that BIDS applies to a scan: those whose name has most of its entities."""
    own = _entities(scan.name)
    subject = root / f"sub-{own.get('sub')}"
    folders = (root, subject, subject / "func", subject / f"ses-{own.get('ses')}" / "func")
    found = [(_entities(p.name), p) for folder in folders for p in folder.glob("*_events.tsv")]
    if not (fitting := [(len(e), path) for e, path in found if e.items() <= own.items()]):
        raise InputError(f"{root} has no _events.tsv for {scan.name}. Check dataset.events.")
    return max(fitting)[1]


def repeat_names(runs: Sequence[Sequence[Path]]) -> list[str]:
    """Their ``run`` entities or, if those do not tell them apart, their places from 1."""
    names = [_entities(files[0].name).get("run", "") for files in runs]
    return names if len({*names} - {""}) == len(runs) else [str(n + 1) for n in range(len(runs))]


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
