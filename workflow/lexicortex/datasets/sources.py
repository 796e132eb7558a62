"""Find every file that a study reads, before any job starts."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexicortex.datasets.alignment import Aligner
from lexicortex.datasets.anatomy import AnatomyFiles, SurfaceFiles
from lexicortex.datasets.anatomy_files import find_anatomy, find_surfaces
from lexicortex.datasets.finder import Finder
from lexicortex.datasets.fmriprep import mask_file
from lexicortex.datasets.run import Run
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scan_files import find_scan
from lexicortex.datasets.word_files import WordFiles, find_words
from lexicortex.errors import InputError, list_problems
from lexicortex.errors.presence import explain_missing
from lexicortex.stimulus.word_file import WordFile

if TYPE_CHECKING:
    from lexicortex.features.measure import Measure
    from lexicortex.settings import StudySettings

HUB_ID = re.compile(r"\w[\w.-]*(/[\w.-]+)?")


class Sources:
    """The path of each input of a study, whether it is there already or a job will make it.

    Parameters
    ----------
    study : StudySettings
    strict : bool
        Whether a problem is an error. If not, it is listed in ``problems``.

    Attributes
    ----------
    stories : dict of WordFiles by story
    scans : dict of dict of Scan, by subject and story
    target_names : a table of them, or a list, if the config has either
    timing : dict of Timing by story, of the TRs that its words are put in
    motion : dict of dict of paths, by subject and story, of any tables of confounds
    anatomy : dict of AnatomyFiles by subject, for those that have any
    surfaces : dict of SurfaceFiles by subject, for those on a surface or an atlas
    arrays : dict of dict of path, by the name of a user's own features and by story
    imported : dict of dict of path, by model and representation, of features made elsewhere
    downloads : dict of Download by path
    problems, absent : what is wrong, and the paths that are missing or not fetched
    """

    def __init__(self, study: StudySettings, *, strict: bool = True) -> None:
        self._study, dataset = study, study.dataset
        self._finder = finder = Finder(study)
        self.problems, self.downloads = finder.problems, finder.downloads
        self.simulated, self.absent = finder.simulated, finder.absent
        self.stories: dict[str, WordFiles] = {}
        self.scans: dict[str, dict[str, Scan]] = {subject: {} for subject in dataset.subjects}
        self.anatomy: dict[str, AnatomyFiles] = {}
        self.surfaces: dict[str, SurfaceFiles] = {}
        self.motion: dict[str, dict[str, Sequence[str]]] = {s: {} for s in dataset.subjects}
        self._runs: dict[str, dict[str, Run]] = {subject: {} for subject in dataset.subjects}
        self._aligner = Aligner(finder)

        self.imported = self._find_imported()
        self._check_folders()
        for story in dataset.stories:
            with finder.noting("dataset.stories"):
                self.stories[story] = find_words(finder, story)
        for subject in dataset.subjects:
            self._find_subject(subject)
        names = dataset.target_names
        self.target_names: Path | list[str] | None = (
            Path(finder.existing("dataset.target_names", names))
            if isinstance(names, str)
            else names
        )
        self.timing = {
            story: self._aligner.grid(story, (r[story] for r in self._runs.values() if story in r))
            for story in dataset.stories
        }
        files = {
            name: {s: finder.existing("features", path.format(story=s)) for s in dataset.stories}
            for name, path in study.features.items()
        }
        self.arrays = {name: own for name, own in files.items() if name not in study.tables}
        self._tables = {name: files[name] for name in study.tables}
        self._vectors = [finder.existing("vectors", path) for path in study.vectors.values()]
        if strict and self.problems:
            raise list_problems("The study's files cannot be used:", self.problems)

    @property
    def words(self) -> dict[str, WordFile]:
        """The words that each story's features are made from."""
        return {story: files.file(files.used) for story, files in self.stories.items()}

    @property
    def audio(self) -> dict[str, Path]:
        return {story: Path(own.audio) for story, own in self.stories.items() if own.audio}

    def stimuli(
        self, model: str, available: Container[str] | None = None
    ) -> dict[str, WordFile | Path]:
        """What a model is given of each story, or of those whose file is available."""
        if self._study.hears(model):
            return {**_among(self.audio, available)}
        return {**_among(self.words, available)}

    def measures(self, available: Container[str] | None = None) -> dict[str, Measure]:
        """The feature sets that need no network, for all stories or for the available files."""
        study, words, audio = self._study, self.words, self.audio
        tables = {
            name: _among({story: Path(path) for story, path in own.items()}, available)
            for name, own in self._tables.items()
        }
        found = study.measures(
            _among(words, available), _among(audio, available), tables, study.dataset.language
        )
        vectors = {name: Path(path) for name, path in study.vectors.items()}
        lacking = vectors.keys() - _among(vectors, available)
        return {name: own for name, own in found.items() if name not in lacking}

    @property
    def placed(self) -> dict[str, AnatomyFiles | SurfaceFiles]:
        """By subject, of either kind."""
        return {**self.anatomy, **self.surfaces}

    @property
    def paths(self) -> list[str]:
        """Every file that the study reads, other than what Whisper writes."""
        paths = [
            *(
                p
                for own in self.stories.values()
                for p in (own.reference, own.audio, own.transcript)
            ),
            *(path for own in self.scans.values() for scan in own.values() for path in scan.paths),
            *(path for files in self.anatomy.values() for path in files.paths),
            *(path for files in self.surfaces.values() for path in files.paths),
            *(path for own in self.motion.values() for paths in own.values() for path in paths),
            *self._aligner.read,
            *(p for own in (self.arrays | self._tables).values() for p in own.values()),
            *self._vectors,
            *(path for own in self.imported.values() for path in own.values()),
            str(self.target_names) if isinstance(self.target_names, Path) else None,
        ]
        return [path for path in dict.fromkeys(paths) if path]

    def runs(self, subject: str) -> list[Run]:
        return list(self._runs[subject].values())

    def atlas_of(self, subject: str) -> Sequence[str]:
        """The files of one that a subject's columns were made with before they came here."""
        own = self.surfaces.get(subject)
        return own.atlas if own and not self._study.dataset.averages else ()

    def checks(self, available: Iterable[str]) -> dict[str, Any]:
        """The arguments of `lexicortex.evaluation.checks.Inspection`, for the available paths."""
        stories, usable = self.stories.items(), set(available)

        def present(paths: Iterable[tuple[str, str | None]]) -> dict[str, str]:
            return {key: path for key, path in paths if path and path in usable}

        names = self.target_names
        words = present((story, own.used) for story, own in stories)
        references = present((story, own.reference) for story, own in stories)
        return {
            "words": {story: self.stories[story].file(p) for story, p in words.items()},
            "references": {story: self.stories[story].file(p) for story, p in references.items()},
            "audio": present((story, own.audio) for story, own in stories),
            "transcripts": present((story, own.transcript) for story, own in stories),
            "masks": present((subject, own.mask) for subject, own in self.anatomy.items()),
            "arrays": {name: present(own.items()) for name, own in self.arrays.items()},
            "scans": {
                subject: {s: scan for s, scan in own.items() if usable >= set(scan.paths)}
                for subject, own in self.scans.items()
            },
            "stories": self._study.dataset.stories,
            "runs": self._runs,
            "atlases": {
                s: own for s in self.scans if (own := self.atlas_of(s)) and usable >= {*own}
            },
            "target_names": None if isinstance(names, Path) and str(names) not in usable else names,
            "hears": self._study.needs_audio,
            "longest_pause": self._study.dataset.longest_pause,
            "demands": {subject: self._study.demands(subject) for subject in self.scans},
        }

    def _find_imported(self) -> dict[str, dict[str, str]]:
        study = self._study
        if not study.features_from:
            return {}
        if not (folder := Path(study.features_from)).is_dir():
            self.problems.append(f"features_from: {explain_missing(folder)}")
            return {}
        folder = folder / "features" if (folder / "features").is_dir() else folder
        if folder.resolve() == Path(self._finder.results, "features").resolve():
            self.problems.append(f"features_from: a run overwrites {folder}. Move it elsewhere.")
            return {}
        if not (names := [name for name in study.networks if (folder / name).is_dir()]):
            self.problems.append(
                f"features_from: {folder} has no folder named after one of the models. "
                "Expected a copy of results/NAME/features, which holds MODEL/REPRESENTATION.h5."
            )
        return {
            name: {
                kind: self._finder.existing("features_from", folder / name / f"{kind}.h5")
                for kind in study.kinds_of(name)
            }
            for name in names
        }

    def _check_folders(self) -> None:
        study = self._study
        for key, folder in {"mirror": study.mirror, "dataset.root": study.dataset.root}.items():
            if folder and not Path(folder).is_dir():
                self.problems.append(f"{key}: {explain_missing(Path(folder))}")
        models = [
            ("models", m.id) for name, m in study.networks.items() if name not in self.imported
        ]
        others = {"transcription.model": study.whisper}
        others["text.scorer"] = study.text.scorer if study.text else None
        for key, model in [*models, *others.items()]:
            is_path = model and (not HUB_ID.fullmatch(model) or Path(model).is_dir())
            if is_path and not (config := Path(str(model), "config.json")).is_file():
                self.problems.append(f"{key}: {explain_missing(config)}")

    def _find_subject(self, subject: str) -> None:
        finder, dataset, scans = self._finder, self._study.dataset, self.scans[subject]
        for story in dataset.stories_of(subject):
            with finder.noting("dataset"):
                scan, repeats, self.motion[subject][story] = find_scan(finder, subject, story)
                scans[story], self._runs[subject][story] = self._aligner.align(
                    subject, story, scan, repeats
                )
        volumes = {story: scan for story, scan in scans.items() if scan.is_volume}
        own_mask = None
        if volumes and dataset.fmriprep:
            own_mask = mask_file(Path(min(scan.name for scan in volumes.values())))
        with finder.noting("dataset.anatomy"):
            is_cut = volumes or (dataset.anatomy.enabled and not dataset.has_surfaces)
            files = find_anatomy(finder, subject, own_mask) if is_cut else None
            if volumes and not (files or dataset.atlas):
                raise InputError("responses in 4-D volumes need dataset.anatomy.mask, or an atlas.")
            if files:
                scans |= {
                    s: replace(v, mask=files.mask, order=files.order) for s, v in volumes.items()
                }
            if files and dataset.anatomy.enabled and not dataset.atlas:
                self.anatomy[subject] = files
            elif scans and dataset.anatomy.enabled and (dataset.atlas or dataset.has_surfaces):
                self.surfaces[subject] = find_surfaces(finder, subject, next(iter(scans.values())))


def _among[File: (Path, WordFile)](
    files: Mapping[str, File], available: Container[str] | None
) -> dict[str, File]:
    return {
        key: own
        for key, own in files.items()
        if available is None or str(own if isinstance(own, Path) else own.path) in available
    }
