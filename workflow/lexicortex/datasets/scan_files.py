"""Find the files of each subject's responses to each story."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lexicortex.datasets.finder import Finder
from lexicortex.datasets.fmriprep import confounds_file, find_runs, repeat_names
from lexicortex.datasets.patterns import only_match, values_of
from lexicortex.datasets.scan import Scan
from lexicortex.errors import InputError, suggest

VOXELS = "derivative/preprocessed_data/{subject}/{story}.hf5"


class Found(NamedTuple):
    """A scan that is not yet trimmed; and of each repeat, its name and any table of motion."""

    scan: Scan
    repeats: Sequence[str] = ("1",)
    motion: Sequence[str] = ()


def find_scan(finder: Finder, subject: str, story: str) -> Found:
    dataset, path = finder.dataset, VOXELS.format(subject=subject, story=story)
    if dataset.source == "local":
        return _local_scan(finder, subject, story)
    if dataset.source == "simulated":
        return Found(Scan([[f"{finder.simulated}/{path}"]], dataset.tr))
    if dataset.source == "ds003020" and dataset.root:
        return Found(Scan([[finder.in_ds003020(path)]]))  # it may hold more than the manifest

    scans = finder.published_scans
    if not (stories := [name for who, name in scans if who == subject]):
        advice = suggest(subject, {who for who, _ in scans})
        raise InputError(f"{dataset.source} has no {subject!r} for dataset.subjects. {advice}")
    if story not in stories:
        raise InputError(
            f"{dataset.source} has no {story!r} for {subject}. {suggest(story, stories)}"
        )
    path = finder.published(file := scans[subject, story])
    if dataset.source == "alice":
        tables = [finder.published(finder.in_alice(f"/{subject}-rp_"))]
        return Found(_raw_scan(finder, subject, story, [[path]], tables), motion=tables)
    return Found(Scan([[path]], checksum=file.checksum))


def _local_scan(finder: Finder, subject: str, story: str) -> Found:
    dataset, names = finder.dataset, {"subject": subject, "story": story}
    if dataset.fmriprep:
        key, runs = (
            "dataset.fmriprep",
            find_runs(dataset.fmriprep, subject, dataset.entities_of(story)),
        )
        repeats, tables = repeat_names(runs), [confounds_file(run[0]) for run in runs]
        tables = [path for path in tables if dataset.clean.confounds or path.is_file()]
    else:
        key, pattern = "dataset.responses", str(dataset.responses)
        sides, repeats = "LR" if "{hemi}" in pattern else "L", ["1"]
        if "{repeat}" in pattern:
            repeats = values_of("repeat", pattern, r"\d+", **names, hemi="L") or repeats
        runs = [
            [only_match(pattern.format(**names, hemi=h, repeat=n)) for h in sides] for n in repeats
        ]
        table = dataset.confounds
        tables = [only_match(table.format(**names, repeat=n)) for n in repeats if table]
    files = [[finder.existing(key, path) for path in run] for run in runs]
    motion = [finder.existing("dataset.confounds", path) for path in tables]
    return Found(_raw_scan(finder, subject, story, files, motion), repeats, motion)


def _raw_scan(
    finder: Finder, subject: str, story: str, runs: list[list[str]], tables: list[str]
) -> Scan:
    dataset, clean, array = finder.dataset, finder.dataset.clean, finder.dataset.array
    return Scan(
        runs,
        dataset.tr,
        cutoff=clean.cutoff if clean.detrend else None,
        polynomial=clean.polynomial,
        standardize=bool(clean.standardize),
        confounds=tables if clean.confounds else [],
        confound_names=clean.confounds or [],
        screen=True,
        confounds_trim=dataset.confounds_trim,
        array=array and array.replace("{subject}", subject).replace("{story}", story),
        transpose=dataset.transpose,
        atlas=label_files(finder, "dataset.atlas", dataset.atlas, subject) * dataset.averages,
    )


def label_files(finder: Finder, key: str, pattern: str | None, subject: str) -> list[str]:
    return [finder.existing(key, path) for path in _atlas_files(pattern or "", subject)]


def _atlas_files(pattern: str, subject: str) -> Iterator[str]:
    """FreeSurfer calls the hemispheres lh and rh."""
    for side in "LR" if "{hemi}" in pattern else "L" * bool(pattern):
        path, other = (pattern.format(subject=subject, hemi=h) for h in (side, f"{side.lower()}h"))
        yield other if Path(other).exists() and not Path(path).exists() else path
