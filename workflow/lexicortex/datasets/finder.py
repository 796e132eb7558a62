"""Look for files, and keep account of what is missing and what must be downloaded."""

from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lexicortex.datasets.downloads import Download, find_in, read_manifest
from lexicortex.errors import InputError, noting
from lexicortex.errors.presence import check_fetched
from lexicortex.storage.bundle import RESOURCES

if TYPE_CHECKING:
    from lexicortex.settings import StudySettings

DOWNLOADS = "resources/downloads"
PUBLISHER = {"ds003020": "ds003020", "lebel-pcs": "automated-brain-explanations", "alice": "alice"}


class Finder:
    """A search goes on past a problem, so that a user hears of all of them at once.

    Attributes
    ----------
    problems : list of str
    absent : the paths that are missing or not fetched
    downloads : dict of Download by path
    """

    def __init__(self, study: StudySettings) -> None:
        self.study, self.dataset = study, study.dataset
        self.results = f"results/{study.name}"
        self.simulated = f"{self.results}/simulated"
        self.problems: list[str] = []
        self.absent: set[str] = set()
        self.downloads: dict[str, Download] = {}

    @cached_property
    def manifests(self) -> dict[str, dict[str, Download]]:
        folder = RESOURCES / "manifests"
        return {source: read_manifest(folder / f"{source}.tsv") for source in PUBLISHER.values()}

    @cached_property
    def published_scans(self) -> dict[tuple[str, str], Download]:
        """By subject and story. The paths of LeBel's subjects have the subject third."""
        if self.dataset.source == "alice":
            files = (own for path, own in self.manifests["alice"].items() if "timecourses" in path)
            return {(Path(own.path).name.partition("-")[0], "alice"): own for own in files}
        return {
            (path.split("/")[2], Path(path).stem): file
            for path, file in self.manifests[PUBLISHER[self.dataset.source]].items()
            if path.endswith((".hf5", ".pkl"))
        }

    def noting(self, key: str) -> AbstractContextManager[None]:
        """Note an error as a problem with a key of the config."""
        return noting(self.problems, f"{key}: ")

    def existing(self, key: str, path: str | Path) -> str:
        path = str(Path(path))
        self.absent.add(path)
        with self.noting(key):
            check_fetched(Path(path))
            self.absent.remove(path)
        return path

    def download(self, download: Download) -> str:
        target = f"{DOWNLOADS}/{download.source}/{download.path}"
        self.downloads[target] = download
        return target

    def published(self, file: Download) -> str:
        """The file in the user's own copy, or else its download."""
        if self.dataset.root:
            return self.existing("dataset.root", Path(self.dataset.root, file.path))
        return self.download(file)

    def in_alice(self, part_of_name: str) -> Download:
        return next(own for path, own in self.manifests["alice"].items() if part_of_name in path)

    def in_ds003020(self, path: str, instead: str = "dataset.root") -> str:
        """A file of the user's own copy, or else the download."""
        if self.dataset.source == "ds003020" and self.dataset.root:
            return self.existing("dataset.root", find_in(Path(self.dataset.root), path))
        if path not in self.manifests["ds003020"]:
            raise InputError(f"{path} is not among the downloads. Set {instead} to a copy.")
        return self.download(self.manifests["ds003020"][path])
