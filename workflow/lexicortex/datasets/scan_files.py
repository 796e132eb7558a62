"""Find the files of each subject's responses to each story."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

from lexicortex.datasets.finder import Finder
from lexicortex.datasets.fmriprep import confounds_file, find_runs
from lexicortex.datasets.scan import Scan
from lexicortex.errors import InputError, suggest

VOXELS = "derivative/preprocessed_data/{subject}/{story}.hf5"


def find_scan(finder: Finder, subject: str, story: str) -> Scan:
    dataset, path = finder.dataset, VOXELS.format(subject=subject, story=story)
    if dataset.source == "local":
        return _local_scan(finder, subject, story)
    if dataset.source == "simulated":
        return Scan([[f"{finder.simulated}/{path}"]], dataset.tr)
    if dataset.source == "ds003020" and dataset.root:
        return Scan([[finder.in_ds003020(path)]])  # a copy may hold more than the manifest does

    scans = finder.published_scans
    if not (stories := [name for who, name in scans if who == subject]):
        advice = suggest(subject, {who for who, _ in scans})
        raise InputError(f"{dataset.source} has no {subject!r} for dataset.subjects. {advice}")
    if story not in stories:
        raise InputError(
            f"{dataset.source} has no {story!r} for {subject}. {suggest(story, stories)}"
        )
    file = scans[subject, story]
    copy = dataset.root and finder.existing("dataset.root", Path(dataset.root, file.path))
    return Scan([[copy or finder.download(file)]], checksum=file.checksum)


def _local_scan(finder: Finder, subject: str, story: str) -> Scan:
    dataset, clean = finder.dataset, finder.dataset.clean
    names = {"subject": subject, "story": story}
    atlas = dataset.atlas or ""
    if dataset.fmriprep:
        key, wanted = "dataset.fmriprep", dataset.entities_of(story)
        runs = find_runs(dataset.fmriprep, subject, wanted)
        tables = [confounds_file(run[0]) for run in runs if clean.confounds]
    else:
        key, pattern = "dataset.responses", str(dataset.responses)
        sides = "LR" if "{hemi}" in pattern else "L"
        repeats = _repeats(pattern.format(**names, hemi="L", repeat="\0"))
        runs = [[_only(pattern.format(**names, hemi=h, repeat=n)) for h in sides] for n in repeats]
        table = dataset.confounds
        tables = [
            _only(table.format(**names, repeat=n)) for n in repeats if table and clean.confounds
        ]
    return Scan(
        [[finder.existing(key, path) for path in run] for run in runs],
        dataset.tr,
        dataset.trim_of(story),
        cutoff=clean.cutoff if clean.detrend else None,
        standardize=bool(clean.standardize),
        confounds=[finder.existing("dataset.confounds", path) for path in tables],
        confound_names=clean.confounds or [],
        screen=True,
        confounds_trim=dataset.confounds_trim,
        array=dataset.array
        and dataset.array.replace("{subject}", subject).replace("{story}", story),
        transpose=dataset.transpose,
        atlas=[finder.existing("dataset.atlas", path) for path in _atlas_files(atlas, subject)],
    )


def _atlas_files(pattern: str, subject: str) -> Iterator[str]:
    """FreeSurfer calls the hemispheres lh and rh."""
    for side in "LR" if "{hemi}" in pattern else "L" * bool(pattern):
        path, other = (pattern.format(subject=subject, hemi=h) for h in (side, f"{side.lower()}h"))
        yield other if Path(other).exists() and not Path(path).exists() else path


def _matching(pattern: str) -> list[str]:
    """Only ``*`` is a wildcard."""
    return sorted(glob.glob("*".join(map(glob.escape, pattern.split("*")))))  # noqa: PTH207


def _only(pattern: str) -> Path:
    if "*" not in pattern or Path(pattern).exists():
        return Path(pattern)
    if len(found := _matching(pattern)) != 1:
        raise InputError(
            f"{pattern} matches {', '.join(found[:5]) or 'no file'}. Expected it to match one."
        )
    return Path(found[0])


def _repeats(path: str) -> list[str]:
    """The numbers that stand for the NUL in the paths on disk, or else the 1 that should."""
    first, *others = (re.escape(p).replace(r"\*", ".*?") for p in str(Path(path)).split("\0"))
    if not others:
        return ["1"]
    numbered = re.compile(first + r"(\d+)" + r"\1".join(others))
    found = _matching(str(Path(path)).replace("\0", "*"))
    numbers = {match[1] for name in found if (match := numbered.fullmatch(name))}
    return sorted(numbers, key=int) or ["1"]
