"""Find every file that a study reads, before any job starts."""

import re
from pathlib import Path
from typing import Any

from lexicortex.datasets.anatomy_files import (
    THICK_MASK,
    AnatomyFiles,
    choose_pycortex,
    list_subject,
    simulated_anatomy,
)
from lexicortex.datasets.downloads import Download, find_in, read_manifest
from lexicortex.datasets.presence import check_fetched, explain_missing
from lexicortex.errors import InputError, list_problems, suggest
from lexicortex.settings import Study

DOWNLOADS = "resources/downloads"
TEXTGRID = "derivative/TextGrids/{story}.TextGrid"
VOXELS = "derivative/preprocessed_data/{subject}/{story}.hf5"
PYCORTEX = "derivative/pycortex-db/{subject}"
PUBLISHER = {"ds003020": "ds003020", "lebel-pcs": "automated-brain-explanations"}
HUB_ID = re.compile(r"\w[\w.-]*(/[\w.-]+)?")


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
    anatomy : dict of AnatomyFiles by subject, for those that have any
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
        self.simulated_cortex = f"{self.simulated}/{PYCORTEX.format(subject='S1')}"
        self.downloads: dict[str, Download] = {}
        self.checksums: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        self.anatomy: dict[str, AnatomyFiles] = {}

        folders = {"mirror": study.mirror, "dataset.root": dataset.root}
        for key, folder in folders.items():
            if folder and not Path(folder).is_dir():
                self._problems.append(f"{key}: {explain_missing(Path(folder))}")
        for model in study.models:
            is_path = not HUB_ID.fullmatch(model.id) or Path(model.id).is_dir()
            if is_path and not (config := Path(model.id, "config.json")).is_file():
                self._problems.append(f"models: {explain_missing(config)}")
        if dataset.source in PUBLISHER:
            self._check_published_names()
        if not self._problems:
            self.words = {story: self._find_words(story) for story in dataset.stories}
            self.responses = {
                subject: {story: self._find_responses(subject, story) for story in dataset.stories}
                for subject in dataset.subjects
            }
            for subject in dataset.subjects if dataset.anatomy.enabled else []:
                try:
                    self._find_anatomy(subject)
                except InputError as error:
                    self._problems.append(f"dataset.anatomy: {error}")
        if self._problems:
            raise list_problems("The study's files cannot be found:", self._problems)

    @property
    def paths(self) -> list[str]:
        """Every file of words, responses and anatomy."""
        responses = [path for files in self.responses.values() for path in files.values()]
        anatomy = [path for files in self.anatomy.values() for path in files.paths]
        return list(dict.fromkeys([*self.words.values(), *responses, *anatomy]))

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

    def _find_anatomy(self, subject: str) -> None:
        if self._dataset.source == "simulated":
            self.anatomy[subject] = simulated_anatomy(self.simulated_cortex)
            return
        given = self._dataset.anatomy.of(subject)
        mask, regions, names = (
            given[key] and self._existing(f"dataset.anatomy.{key}", Path(given[key]))
            for key in ("mask", "regions", "region_names")
        )
        surfaces = self._find_surfaces(subject, given)
        if mask or surfaces:
            chosen = mask or surfaces.pop(THICK_MASK)
            order = self._dataset.anatomy.order or "pycortex"
            self.anatomy[subject] = AnatomyFiles(chosen, order, surfaces, not mask, regions, names)

    def _find_surfaces(self, subject: str, given: dict[str, Any]) -> dict[str, str]:
        """ds003020 publishes surfaces for some subjects, and a local copy need not hold them."""
        dataset, published = self._dataset, PYCORTEX.format(subject=subject)
        manifest, transform = self._manifests["ds003020"], given["transform"]
        if given["pycortex"]:
            if not (folder := Path(given["pycortex"])).is_dir():
                raise InputError(explain_missing(folder))
        elif dataset.source == "ds003020":
            folder = find_in(Path(dataset.root), published) if dataset.root else Path(published)
            transform = transform or f"{subject}_auto"
        else:
            return {}
        on_disk = given["pycortex"] or dataset.root

        def locate(path: str) -> str:
            if on_disk:
                return self._existing("dataset.anatomy", folder / path)
            return self._download(manifest[f"{published}/{path}"])

        listed = [p.removeprefix(f"{published}/") for p in manifest if p.startswith(published)]
        listing = list_subject(folder) if on_disk else listed
        if not (listing or given["pycortex"]):
            return {}
        return choose_pycortex(str(folder), listing, transform, locate, with_mask=not given["mask"])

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
