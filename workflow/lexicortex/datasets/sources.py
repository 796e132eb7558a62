"""Find every file that a study reads, before any job starts."""

import re
from pathlib import Path

from lexicortex.datasets.downloads import Download, find_in, read_manifest
from lexicortex.errors import InputError, list_problems, suggest
from lexicortex.settings import Study

DOWNLOADS = "resources/downloads"
TEXTGRID = "derivative/TextGrids/{story}.TextGrid"
VOXELS = "derivative/preprocessed_data/{subject}/{story}.hf5"
PUBLISHER = {"ds003020": "ds003020", "lebel-pcs": "automated-brain-explanations"}
HUB_ID = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
ANNEX_POINTERS = (b"/annex/objects/", b".git/annex/objects/", b"version https://git-lfs")


class Sources:
    """The path of each input of a study, whether it is there already or a job will make it.

    Parameters
    ----------
    study : Study
    resources : Path
        The folder that holds the manifests and the demo's story.

    Attributes
    ----------
    words, texts : dict of path by story
        ``texts`` are the plain texts that the simulator gives times to.
    responses : dict of dict of path, by subject and story
    downloads : dict of Download by path
    checksums : dict of the published checksum of each response file, by path
    """

    def __init__(self, study: Study, resources: Path) -> None:
        self._dataset = dataset = study.dataset
        self._resources = resources
        self._manifests = {
            source: read_manifest(resources / "manifests" / f"{source}.tsv")
            for source in PUBLISHER.values()
        }
        self._problems: list[str] = []
        self.simulated = f"results/{study.name}/simulated"
        self.downloads: dict[str, Download] = {}
        self.checksums: dict[str, str] = {}
        self.texts: dict[str, str] = {}

        folders = {"mirror": study.mirror, "dataset.root": dataset.root}
        for key, folder in folders.items():
            if folder and not Path(folder).is_dir():
                self._problems.append(f"{key}: {_explain_missing(Path(folder))}")
        for model in study.models:
            is_path = not HUB_ID.fullmatch(model.id) or Path(model.id).is_dir()
            if is_path and not (config := Path(model.id, "config.json")).is_file():
                self._problems.append(f"models: {_explain_missing(config)}")
        if dataset.source in PUBLISHER:
            self._check_published_names()
        if not self._problems:
            self.words = {story: self._find_words(story) for story in dataset.stories}
            self.responses = {
                subject: {story: self._find_responses(subject, story) for story in dataset.stories}
                for subject in dataset.subjects
            }
        if self._problems:
            raise list_problems("The study's files cannot be found:", self._problems)

    def _published_responses(self) -> dict[tuple[str, str], Download]:
        """The source's response files by subject and story. Both layouts have the subject third."""
        files = self._manifests[PUBLISHER[self._dataset.source]]
        return {
            (path.split("/")[2], Path(path).stem): download
            for path, download in files.items()
            if path.endswith((".hf5", ".pkl"))
        }

    def _check_published_names(self) -> None:
        dataset = self._dataset
        self._published = self._published_responses()
        if dataset.root and dataset.source == "ds003020":
            return  # a local copy may hold more than the manifest does
        for subject in dataset.subjects:
            if not (stories := [story for who, story in self._published if who == subject]):
                advice = suggest(subject, {who for who, _ in self._published})
                self._problems.append(
                    f"dataset.subjects: {dataset.source} has no {subject!r}. {advice}"
                )
                continue
            self._problems += [
                f"dataset.stories: {dataset.source} has no {story!r} for {subject}. "
                + suggest(story, stories)
                for story in dataset.stories
                if story not in stories
            ]

    def _find_words(self, story: str) -> str:
        dataset = self._dataset
        path = TEXTGRID.format(story=story)
        if dataset.words:
            return self._existing("dataset.words", Path(dataset.words.format(story=story)))
        if dataset.source == "simulated":
            pattern = dataset.simulation.text
            text = pattern.format(story=story) if pattern else f"{self._resources}/demo/{story}.txt"
            self.texts[story] = self._existing("dataset.simulation.text", Path(text))
            return f"{self.simulated}/{path}"
        if dataset.source == "ds003020" and dataset.root:
            return self._existing("dataset.root", find_in(Path(dataset.root), path))
        return self._download(self._manifests["ds003020"][path])

    def _find_responses(self, subject: str, story: str) -> str:
        dataset = self._dataset
        path = VOXELS.format(subject=subject, story=story)
        if dataset.responses:
            local = dataset.responses.format(subject=subject, story=story)
            return self._existing("dataset.responses", Path(local))
        if dataset.source == "simulated":
            return f"{self.simulated}/{path}"
        if dataset.source == "ds003020" and dataset.root:
            return self._existing("dataset.root", find_in(Path(dataset.root), path))
        download = self._published[subject, story]
        if dataset.root:
            found = self._existing("dataset.root", Path(dataset.root) / download.path)
        else:
            found = self._download(download)
        self.checksums[found] = download.checksum
        return found

    def _download(self, download: Download) -> str:
        target = f"{DOWNLOADS}/{download.source}/{download.path}"
        self.downloads[target] = download
        return target

    def _existing(self, key: str, path: Path) -> str:
        try:
            check_fetched(path)
        except InputError as error:
            self._problems.append(f"{key}: {error}")
        return str(path)


def check_fetched(path: Path) -> None:
    """Refuse a missing file, or one that DataLad has not fetched: a broken link, or a pointer."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(200)
    elif path.is_symlink():
        start = bytes(path.readlink())
    else:
        raise InputError(_explain_missing(path))
    if any(pointer in start for pointer in ANNEX_POINTERS):
        raise InputError(
            f"{path} is a placeholder whose content has not been fetched. "
            f"Run: datalad get '{path}' (or, in a Git LFS clone, git lfs pull)"
        )
    if not path.is_file():
        raise InputError(f"{path} is a link to {path.readlink()}, which does not exist.")


def _explain_missing(path: Path) -> str:
    """Name the first part of a path that is not there, and what is there instead."""
    if path.exists():
        return f"{path} is a {'folder, not a file' if path.is_dir() else 'file, not a folder'}."
    missing = next(part for part in (path, *path.parents) if part.parent.is_dir())
    present = [entry.name for entry in missing.parent.iterdir() if not entry.name.startswith(".")]
    return (
        f"{path} does not exist: there is no {missing.name!r} in {missing.parent.absolute()}. "
        + suggest(missing.name, present)
    )
