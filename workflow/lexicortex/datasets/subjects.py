"""Who heard which story, by the files that are there."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexicortex.datasets.finder import Finder
from lexicortex.datasets.fmriprep import has_runs
from lexicortex.datasets.patterns import natural_order, values_of
from lexicortex.errors import InputError, suggest

if TYPE_CHECKING:
    from lexicortex.settings import StudySettings


def with_subjects(config: Mapping[str, Any], study: StudySettings) -> dict[str, Any]:
    """The config, with everyone in place of ``all``, and the stories of those who missed one."""
    heard, dataset = _heard(study), study.dataset
    by_subject = {name: own.model_dump() for name, own in dataset.by_subject.items()}
    for subject, stories in heard.items():
        if stories != dataset.stories:
            own = by_subject.setdefault(subject, {})
            own["stories"] = own.get("stories") or stories
    return {
        **config,
        "dataset": {**config["dataset"], "subjects": [*heard], "by_subject": by_subject},
    }


def _heard(study: StudySettings) -> dict[str, list[str]]:
    """Everyone with a scan of any story, and those stories."""
    dataset, heard = study.dataset, defaultdict(list)
    for story in dataset.stories:
        if not (listeners := _listeners(study, story)):
            where = dataset.fmriprep.folder if dataset.fmriprep else dataset.responses
            raise InputError(
                f"dataset.subjects: {where or dataset.source} has nobody's scan of {story!r}. "
                "Check the path and the story's name, or list a subject to see what is missing."
            )
        for subject in listeners:
            heard[subject].append(story)
    for name in (name for name in dataset.exclude if name not in heard):
        raise InputError(f"dataset.exclude: there is no subject {name!r}. {suggest(name, heard)}")
    return {subject: heard[subject] for subject in sorted(heard, key=natural_order)}


def _listeners(study: StudySettings, story: str) -> list[str]:
    dataset = study.dataset
    if own := dataset.fmriprep:
        folders = (path for path in Path(own.folder).glob("sub-*") if path.is_dir())
        names = (folder.name.removeprefix("sub-") for folder in folders)
        return [name for name in names if has_runs(own, name, dataset.entities_of(story))]
    if "{subject}" in (pattern := dataset.responses or ""):
        return values_of("subject", pattern, story=story, hemi="L", repeat="*")
    if dataset.source in ("local", "simulated"):
        raise InputError("dataset.subjects: all needs {subject} in dataset.responses, or fmriprep.")
    return [subject for subject, own in Finder(study).published_scans if own == story]
