"""The files of a captioning study: those on disk, those to download, and those to simulate."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lexicortex.captioning.data import coco, layout
from lexicortex.datasets.downloads import Download
from lexicortex.datasets.finder import Finder
from lexicortex.errors import InputError, list_problems
from lexicortex.errors.presence import explain_missing
from lexicortex.settings.captioning import CaptionSettings

COCO_URL = f"http://images.cocodataset.org/annotations/{coco.ARCHIVE}"
SIMULATED_SESSIONS = 4
MOST_PROBLEMS = 12


class CaptionSources(Finder):
    """Find every file, or else raise one error that lists what is missing.

    Attributes
    ----------
    files : dict by subject of what its readers need, as ``betas``, ``mask`` or ``captions``
    new : dict by subject of the responses to caption with its trained models
    real_captions : the COCO files that a simulation takes its captions from, if any
    """

    def __init__(self, study: CaptionSettings) -> None:
        self.problems, self.absent, self.downloads = [], set(), {}
        self.simulated = f"results/{study.name}/simulated"
        self.settings = dataset = study.dataset
        self.real_captions = self._coco() if dataset.source == "simulated" and dataset.coco else []
        find = getattr(self, f"_{dataset.source}")
        self.files: dict[str, dict[str, Any]] = {s: find(s) for s in dataset.subjects}
        self.new = {
            subject: self.existing("captioning.new.responses", pattern.format(subject=subject))
            for subject in dataset.subjects
            if (pattern := study.captioning.new.responses)
        }
        if dataset.source == "local" and not self.problems:
            self._read_tables(study.seed)
        if problems := list(dict.fromkeys(self.problems)):
            if (more := len(problems) - MOST_PROBLEMS) > 0:
                problems[MOST_PROBLEMS:] = [f"and {more} more"]
            raise list_problems("The study's files cannot be used:", problems)

    def paths(self, subject: str, keys: Iterable[str] = ()) -> list[str]:
        """A subject's input files: those under some keys, or else all."""
        files = self.files[subject]
        chosen = [files.get(key) for key in keys or files if key not in ("row", "images")]
        return [p for entry in chosen if entry for p in ([entry] if type(entry) is str else entry)]

    def _local(self, subject: str) -> dict[str, Any]:
        patterns = {key: getattr(self.settings, key) for key in ("responses", "captions", "trials")}
        return {
            key: pattern and self.existing(f"dataset.{key}", pattern.format(subject=subject))
            for key, pattern in patterns.items()
        }

    def _read_tables(self, seed: int) -> None:
        from lexicortex.captioning.data.stimuli import describe_stimuli  # slow to import

        shares = self.settings.model_dump(include={"test", "validation"})
        for subject, files in self.files.items():
            with self.noting(subject):
                describe_stimuli(files, shares, seed)

    def _nsd(self, subject: str) -> dict[str, Any]:
        n_sessions = min(self.settings.sessions or 40, layout.SESSIONS[subject])
        betas = layout.beta_paths(subject, n_sessions, self.settings.format)
        root = self.settings.root
        return {
            "row": list(layout.SESSIONS).index(subject),
            "design": self._of_nsd(layout.DESIGN, root),
            "info": self._stimulus_info(root),
            "mask": self._of_nsd(layout.mask_path(subject), root),
            "betas": [self._of_nsd(path, root) for path in betas],
            "coco": self._coco(),
        }

    def _algonauts(self, subject: str) -> dict[str, Any]:
        folder = Path(str(self.settings.root), subject, "training_split")
        if not (images := folder / "training_images").is_dir():
            self.problems.append(f"dataset.root: {explain_missing(images)}")
        sides = [folder / f"training_fmri/{side}_training_fmri.npy" for side in ("lh", "rh")]
        return {
            "images": str(images),
            "info": self._stimulus_info(None),
            "hemispheres": [self.existing("dataset.root", path) for path in sides],
            "coco": self._coco(),
        }

    def _simulated(self, subject: str) -> dict[str, Any]:
        root, n_sessions = self.simulated, self.settings.sessions or SIMULATED_SESSIONS
        betas = layout.beta_paths(subject, n_sessions, self.settings.format)
        generated = [f"{root}/{kind}_train2017.json" for kind in ("captions", "instances")]
        return {
            "row": self.settings.subjects.index(subject),
            "design": f"{root}/{layout.DESIGN}",
            "info": f"{root}/{layout.STIMULUS_INFO}",
            "mask": f"{root}/{layout.mask_path(subject)}",
            "betas": [f"{root}/{path}" for path in betas],
            "coco": self.real_captions or generated,
        }

    def _stimulus_info(self, root: str | None) -> str:
        if self.settings.stimulus_info:
            return self.existing("dataset.stimulus_info", self.settings.stimulus_info)
        return self._of_nsd(layout.STIMULUS_INFO, root)

    def _of_nsd(self, path: str, root: str | None) -> str:
        if root:
            return self.existing("dataset.root", Path(root, path))
        if not self.settings.agree_to_nsd_terms:
            key = "root" if self.settings.source == "nsd" else "stimulus_info"
            self.problems.append(
                "NSD is downloaded only once you have agreed to its terms at "
                "https://naturalscenesdataset.org. Then set dataset.agree_to_nsd_terms: true. "
                f"Or set dataset.{key} to your own copy."
            )
        urls = (f"{layout.BUCKET}/{path}",)
        return self.download(Download("natural-scenes-dataset", path, 0, "", urls))

    def _coco(self) -> list[str]:
        if not self.settings.coco:
            return [self.download(Download("coco", coco.ARCHIVE, 0, "", (COCO_URL,)))]
        given = Path(self.settings.coco)
        files = coco.annotation_files(given) if given.is_dir() else [given]
        with self.noting("dataset.coco"):
            if given.exists() and not any(
                file.suffix.lower() == ".zip" or file.name in coco.CAPTION_FILES for file in files
            ):
                raise InputError(
                    f"{given} is not COCO's captions. Expected {coco.ARCHIVE}, or a folder with "
                    f"{' and '.join(coco.CAPTION_FILES)}."
                )
        return [self.existing("dataset.coco", file) for file in files]
