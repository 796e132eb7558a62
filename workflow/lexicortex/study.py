"""A whole study as one object: check it, plan it, run it, and read its results."""

import warnings
from collections import Counter
from collections.abc import Mapping
from contextlib import chdir, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lexicortex.arrays import FloatArray
from lexicortex.captioning.plan import CaptionPlan
from lexicortex.datasets.sources import Sources
from lexicortex.datasets.subjects import with_subjects
from lexicortex.errors import InputError, list_problems, suggest
from lexicortex.evaluation.fits import FIT_FILE, MAPPING_FILE, read_fit
from lexicortex.features.sorting import with_sorted_models
from lexicortex.hardware.threads import limit_threads
from lexicortex.jobs.analysis import Analysis
from lexicortex.jobs.data import PrepareResponses
from lexicortex.jobs.features import ExtractFeatures
from lexicortex.jobs.job import Job
from lexicortex.jobs.plan import Plan, execute_due
from lexicortex.jobs.report import Report
from lexicortex.jobs.text import DECODER
from lexicortex.reporting.choices import MapChoice, choose, find_cell
from lexicortex.settings import StudySettings, parse_settings
from lexicortex.settings.fields import with_fields
from lexicortex.storage.config_file import read_config
from lexicortex.storage.digests import REMEMBERED
from lexicortex.storage.records import NO_RECORD, OTHER_CODE, OTHER_SETTINGS
from lexicortex.text.search import Search

if TYPE_CHECKING:
    import pandas as pd

    from lexicortex.prediction.encoder import Encoder
    from lexicortex.prediction.stimulus import Stimulus


class Study:
    """A study of stories or, if its config has the key ``captioning``, of captions.

    Parameters
    ----------
    config : what a config file holds
    folder : what its paths count from, and where ``results`` and ``resources`` are written

    Attributes
    ----------
    settings : the config, checked and with every default filled in
    results : the folder ``results/NAME``
    """

    def __init__(self, config: Mapping[str, Any], folder: str | Path = ".") -> None:
        self.settings, self.folder = parse_settings(config), Path(folder).expanduser().absolute()
        if isinstance(study := self.settings, StudySettings) and study.dataset.is_everyone:
            with chdir(self.folder):
                self.settings = parse_settings(config := with_subjects(config, study))
        if isinstance(study := self.settings, StudySettings) and study.is_mixed:
            with chdir(self.folder):
                self.settings = parse_settings(with_sorted_models(config, study))
        self.results = self.folder / "results" / self.settings.name

    @classmethod
    def from_file(cls, path: str | Path, folder: str | Path = ".") -> Self:
        """As with ``--configfile``, paths count from the working folder and not from the file's."""
        return cls(read_config(Path(path).expanduser()), folder)

    def __repr__(self) -> str:
        return f"<Study {self.settings.name!r} in {self.folder}>"

    def plan(self) -> Plan:
        """Every job, for the files as they are now."""
        with chdir(self.folder):
            if isinstance(study := self.settings, StudySettings):
                return Report(Analysis(study, Sources(study))).plan()
            return CaptionPlan(study)

    def check(self) -> None:
        """Print what the study has, and what a run would download and do.

        Raises
        ------
        InputError
            With every problem that can be found without a run.
        """
        with chdir(self.folder):
            if isinstance(study := self.settings, StudySettings):
                due = self._survey(study)
            else:  # its plan checks the files
                due = self.plan().due()
        counts = [f"  {rule:<20} {n:>5}" for rule, n in Counter(j.rule for j in due).items()]
        print("\nJobs to run:", *counts or ["None. The results are up to date."], sep="\n")
        print("\nNo problems found.")

    def check_headers(self) -> None:
        """The quick part of `check`, with which every run starts."""
        if isinstance(study := self.settings, StudySettings):
            from lexicortex.starting.survey import inspect_at_hand

            with chdir(self.folder):
                if problems := inspect_at_hand(study, Sources(study))[1]:
                    raise list_problems("The data cannot be used:", problems)

    def run(self, *targets: str | Path, cores: int | None = None) -> Self:
        """Run the jobs that are due, one after another in this process.

        Parameters
        ----------
        targets : if not the whole study, then ``features``, ``transcripts``, ``scores`` or files
        cores : the most threads that a job may use
        """
        from tqdm import tqdm

        with chdir(self.folder):
            REMEMBERED.mkdir(parents=True, exist_ok=True)
            if due := (plan := self.plan()).due(*targets):
                self.check_headers()
            with limit_threads(cores):
                execute_due(tqdm(due, self.settings.name, unit="job", delay=2, disable=None))
            plan.remove_leftovers()
        return self

    def scores(self) -> pd.DataFrame:
        """``scores.tsv``: a row for each mean score."""
        from lexicortex.captioning.metrics.scores import read_caption_scores
        from lexicortex.evaluation.scores import read_scores

        read = read_scores if isinstance(self.settings, StudySettings) else read_caption_scores
        return read(*self._current("scores.tsv"))

    def tests(self) -> pd.DataFrame:
        """``tests.tsv`` or, of captions, each design less its controls."""
        from lexicortex.statistics.contrasts import read_tests
        from lexicortex.storage.tsv import read_tsv

        if isinstance(self.settings, StudySettings):
            return read_tests(*self._current("tests.tsv"))
        return read_tsv(self._current("tables/differences.tsv")[0], ["subject"])

    def group(self) -> pd.DataFrame:
        """``group.tsv``: means over the subjects, and their tests."""
        from lexicortex.evaluation.group import read_group

        if not isinstance(study := self.settings, StudySettings) or not study.dataset.subjects[1:]:
            raise InputError("Only a study of stories with several subjects has a group's table.")
        return read_group(*self._current("group.tsv"))

    def voxel_scores(
        self,
        subject: str,
        model: str,
        representation: str | None = None,
        *,
        metric: str = "r",
        mapping: str | None = None,
        protocol: str | None = None,
    ) -> FloatArray:
        """Each voxel's encoding score, in the order of the responses, over splits and seeds.

        The mapping is the study's first, and the protocol its strictest, unless they are named.
        """
        from lexicortex.evaluation.scores import voxel_scores

        if not isinstance(study := self.settings, StudySettings):
            raise InputError("A captioning study scores images and not voxels. See scores().")
        labels = find_cell(study, subject, model, representation, mapping, protocol)
        seeds = (own.seed for own in study.trainings(labels.mapping, labels.protocol, "encoding"))
        files = self._current(*(FIT_FILE.format_map(labels.wildcards(seed)) for seed in seeds))
        if metric not in (scores := voxel_scores(map(read_fit, files))):
            raise InputError(
                f"That fit has no {metric!r} for each voxel. {suggest(metric, scores)}"
            )
        return scores[metric]

    def encoder(
        self,
        subject: str | None = None,
        model: str | None = None,
        representation: str | None = None,
        *,
        mapping: str | None = None,
        protocol: str | None = None,
    ) -> Encoder:
        """A saved encoding model, named as for `voxel_scores`, or else that of the maps."""
        from lexicortex.prediction.encoder import Encoder

        if not (isinstance(study := self.settings, StudySettings) and study.save_models):
            raise InputError("The study keeps no encoders. Set save_models: true, and run it.")
        if model is None:
            model, usual = MapChoice.of(study).main[:2]
            representation = representation or usual
        labels = find_cell(study, subject, model, representation, mapping, protocol)
        seeds = (own.seed for own in study.trainings(labels.mapping, labels.protocol, "encoding"))
        files = self._current(*(MAPPING_FILE.format_map(labels.wildcards(seed)) for seed in seeds))
        with chdir(self.folder):
            columns = Analysis(study, Sources(study, strict=False)).targets.of(labels.subject)
        return Encoder(files, columns, self.folder)

    def decode(
        self,
        *scan: str | Path,
        subject: str | None = None,
        confounds: str | Path | None = None,
        array: str | None = None,
    ) -> pd.DataFrame:
        """The ``word`` and ``onset`` of text for a new run, in seconds from its first volume.

        `lexicortex.text.new_scans.read_like` describes the files.
        """
        from lexicortex.text.decoder import TextDecoder
        from lexicortex.text.new_scans import read_like

        if not (isinstance(study := self.settings, StudySettings) and study.text):
            raise InputError("The study has no text decoder. Set text: true, and run it.")
        dataset, subject = study.dataset, choose("subject", subject, study.dataset.subjects)
        (path,), files = self._current(DECODER.format(subject=subject)), [*map(_absolute, scan)]
        table = _absolute(confounds) if confounds else None
        with chdir(self.folder):
            known = Sources(study, strict=False).scans[subject][dataset.test_story_of(subject)]
            responses = read_like(dataset, known, files, table, array)
            search = with_fields(Search, **study.text.model_dump())
            start = dataset.trim[0] * dataset.tr
            return TextDecoder.read(path, study.mirror).decode(responses, search, start=start)

    def stories(self) -> dict[str, Stimulus]:
        """Each story as an encoder takes it."""
        from lexicortex.prediction.stimulus import Stimulus

        if not isinstance(study := self.settings, StudySettings):
            raise InputError("A captioning study has no stories.")
        with chdir(self.folder):
            sources = Sources(study, strict=False)
            return {
                story: Stimulus.of(
                    words=words,
                    audio=sources.audio.get(story),
                    features={
                        name: own.format(story=story) for name, own in study.features.items()
                    },
                ).absolute()
                for story, words in sources.words.items()
            }

    def _survey(self, study: StudySettings) -> list[Job]:
        from lexicortex.starting.survey import survey

        sources = Sources(study, strict=False)
        due = [] if sources.problems else Report(Analysis(study, sources)).plan().due()
        unread = [job.subject for job in due if isinstance(job, PrepareResponses)]
        untried = [job.model for job in due if isinstance(job, ExtractFeatures)]
        waiting = (sources.scans, study.networks) if sources.problems else (unread, untried)
        lines, problems = survey(study, sources, *waiting)
        print("\n".join(lines))
        if problems:
            raise list_problems("The study cannot run yet:", problems)
        return due

    def _current(self, *names: str) -> list[Path]:
        """Some results, unless they are those of other settings or other data."""
        paths, reasons = [self.results / name for name in names], {"its inputs are not at hand"}
        for path in (path for path in paths if not path.exists()):
            raise InputError(f"{path} does not exist. Call run() first.")
        doubts = {NO_RECORD, OTHER_CODE, *reasons}
        with chdir(self.folder), suppress(InputError):
            plan = self.plan()
            reasons = {*plan.stale(plan.behind(Path(plan.results, n) for n in names)).values()}
        if reasons and reasons <= doubts and not self._has_saved_config():
            reasons = {OTHER_SETTINGS}
        if faults := reasons - doubts:
            raise InputError(f"{paths[0]} is out of date: {min(faults)}. Call run() first.")
        if reasons:
            warnings.warn(f"{paths[0]} may be out of date: {min(reasons)}.", stacklevel=3)
        return paths

    def _has_saved_config(self) -> bool:
        """Results of another release can be held only against the config that lies with them."""
        if not (path := self.results / "config.yaml").exists():
            return True
        both = self.settings, parse_settings(read_config(path))
        ours, saved = (own.model_dump(exclude={"name", "mirror", "maps"}) for own in both)
        return ours == saved


def _absolute(path: str | Path) -> Path:
    return Path(path).expanduser().absolute()
