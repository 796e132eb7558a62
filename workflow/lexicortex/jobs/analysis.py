"""Plan a study of stories, from its files to its scores."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, product
from pathlib import Path

from lexicortex.datasets.sources import Sources
from lexicortex.evaluation.fits import FitLabels
from lexicortex.evaluation.targets import Targets
from lexicortex.features.feature_set import FeatureLabels, FeatureSet
from lexicortex.jobs.data import CheckData, LagScores, NameTargets, PrepareAnatomy, PrepareResponses
from lexicortex.jobs.features import ExtractFeatures, ImportFeatures
from lexicortex.jobs.fits import FitJob, Scores
from lexicortex.jobs.group import CompareListeners, GroupScores
from lexicortex.jobs.measures import MeasureFeatures
from lexicortex.jobs.plan import Plan
from lexicortex.jobs.shared import FetchModel, plan_downloads, plan_provenance
from lexicortex.jobs.simulation import SimulateAnatomy, SimulateResponses, SimulateWords
from lexicortex.jobs.transcripts import DraftTranscript, Transcribe
from lexicortex.models.registry import JOINT
from lexicortex.settings import StudySettings
from lexicortex.stimulus.word_file import WordFile


class Analysis:
    """A plan as far as the scores, and what its tables and figures can be made from.

    Attributes
    ----------
    words : by story
    responses, anatomy, names, lags : by subject
    features : by model and representation
    measures : by name, the values of each set that needs no network, and its counts of words
    cells : the fit for each seed, by their labels
    targets : what the subjects' columns are
    listeners, isc, group : two files and a job, if there are several subjects
    records : the files that say what was checked, heard and used
    """

    def __init__(self, study: StudySettings, sources: Sources) -> None:
        self.study, self.sources, self.plan = study, sources, Plan(f"results/{study.name}")
        self.words = sources.words
        self.responses: dict[str, Path] = {}
        self.anatomy: dict[str, Path] = {}
        self.names: dict[str, Path] = {}
        self.lags: dict[str, list[Path]] = {}
        self.features: dict[tuple[str, str], Path] = {}
        self.cells: dict[FitLabels, list[Path]] = {}
        self.records: list[Path] = []

        plan, results = self.plan, self.plan.results
        plan_downloads(plan, sources.downloads.values(), study.mirror)
        if study.whisper:
            self._transcribe(study.whisper)
        if study.dataset.source == "simulated":
            self._simulate()
        files = [*sources.paths, *(own.used for own in sources.stories.values())]
        checked = plan.add(CheckData(results, sources.checks(files), after=[*map(Path, files)]))
        lists = plan_provenance(plan, study, sources.paths)
        self.records += [job.output for job in (checked, *lists)]
        self.measures = {
            name: plan.add(MeasureFeatures(results, name, own)).outputs
            for name, own in sources.measures().items()
        }
        self._prepare()
        for model in study.networks:
            for kind in study.kinds_of(model):
                self._extract(model, kind)
        self._fits: dict[str, list[FitJob]] = defaultdict(list)
        self._fit()
        # Fits that differ in their subject alone follow each other, to share their decomposition.
        for job in chain(*self._fits.values()):
            plan.add(job)
        fits, fdr = [path for cell in self.cells.values() for path in cell], study.statistics.fdr
        compared = study.named_contrasts, study.all_partitions
        scores = Scores(results, fits, study.ev_threshold, fdr, *compared, after=checked.outputs)
        self.scores, self.tests = plan.add(scores).outputs
        self._compare()

    def _compare(self) -> None:
        study, dataset, sources, plan = self.study, self.study.dataset, self.sources, self.plan
        self.listeners: Path | None = None
        self.isc: Path | None = None
        self.group: GroupScores | None = None
        names = [scan.name for own in sources.scans.values() for scan in own.values()]
        is_standard = len({own.mask for own in sources.anatomy.values()}) == 1
        is_standard |= all("space-mni" in Path(name).name.lower() for name in names)
        corresponds = dataset.is_raw or dataset.source == "simulated"
        self.targets = Targets(self.responses, self.names, self.anatomy, corresponds, is_standard)
        runs = [run for subject in dataset.subjects for run in sources.runs(subject)]
        if dataset.subjects[1:] and dataset.is_raw:
            motion = {
                subject: {story: [*map(Path, paths)] for story, paths in own.items()}
                for subject, own in sources.motion.items()
            }
            compared = CompareListeners(
                plan.results, runs, self.targets, motion, dataset.high_motion
            )
            self.listeners, self.isc = plan.add(compared).outputs
        if dataset.subjects[1:] or (study.contrasts and (self.names or self.anatomy)):
            tested = self.scores, self.cells, study.held_out, study.group_contrasts
            limits = study.ev_threshold, study.statistics.fdr
            self.group = plan.add(
                GroupScores(plan.results, *tested, self.targets, self.isc, *limits)
            )

    def _transcribe(self, whisper: str) -> None:
        add, results, own = self.plan.add, self.plan.results, self.study.transcription
        model = add(FetchModel(results, "whisper", whisper, own.revision, self.study.mirror)).output
        self.records.append(model)
        for story, files in self.sources.stories.items():
            text = Path(files.transcript) if files.transcript else None
            heard = add(
                Transcribe(results, story, model, Path(str(files.audio)), text, own.language)
            )
            self.records += add(DraftTranscript(results, story, heard.output)).outputs

    def _simulate(self) -> None:
        add, results, dataset = self.plan.add, self.plan.results, self.study.dataset
        own, stories = dataset.simulation, self.sources.stories
        mask = add(SimulateAnatomy(results, own.voxels)).output
        for story, files in stories.items():
            if files.text:
                add(SimulateWords(results, story, Path(files.text)))
        for subject in dataset.subjects:
            for run in self.sources.runs(subject):
                files = stories[run.story]
                words = files.file(files.reference or files.used)
                repeats = own.repeats if run.story == dataset.test_story_of(subject) else 1
                add(SimulateResponses(results, run, words, mask, repeats, own.seed))

    def _prepare(self) -> None:
        add, results, sources = self.plan.add, self.plan.results, self.sources
        for subject, scans in sources.scans.items():
            self.responses[subject] = own = add(PrepareResponses(results, subject, scans)).output
            lags = LagScores(results, subject, own, self._heard(subject), sources.runs(subject))
            self.lags[subject] = add(lags).outputs
            if self.study.dataset.unit == "parcels":
                job = NameTargets(
                    results,
                    subject,
                    scans,
                    sources.target_names,
                    [*map(Path, sources.atlas_of(subject))],
                )
                self.names[subject] = add(job).output
        dataset, shared = self.study.dataset, None
        # Simulated subjects all lie on one cortex, which is then flattened once.
        if dataset.source == "simulated" or (dataset.atlas and "{subject}" not in dataset.atlas):
            shared = "atlas" if dataset.atlas else "S1"
        for subject, files in sources.placed.items():
            flat = PrepareAnatomy(results, shared or subject, files, None if shared else subject)
            self.anatomy[subject] = (self.plan.producers.get(flat.output) or add(flat)).output

    def _extract(self, model: str, kind: str) -> None:
        add, results, study = self.plan.add, self.plan.results, self.study
        own, imported = study.networks[model], self.sources.imported.get(model)
        recipe = study.recipe(model, kind)
        common = results, model, kind, recipe, self.sources.stimuli(model), self.sources.timing
        if imported:
            copy = ImportFeatures(*common, Path(imported[kind]), own.id, own.revision)
            features, record = add(copy).outputs
        else:
            source = own.id, own.revision, study.mirror
            table_only = not recipe.representation.needs_network
            record = add(FetchModel(results, f"{model}/{kind}", *source, table_only)).output
            features = add(ExtractFeatures(*common, record)).output
        self.features[model, kind] = features
        self.records.append(record)

    def _fit(self) -> None:
        study, subjects = self.study, self.study.dataset.subjects
        ways = list(product(study.mappings, study.directions, study.protocols))
        for subject, features in product(subjects, study.feature_sets):
            bands = {features: self._feature_set(subject, features)}
            for mapping, direction, protocol in ways:
                labels = FitLabels(subject, features, mapping, protocol, direction)
                self._cell(labels, bands)
                # Encoding fits every voxel alike, so its high-EV scores need no fit of their own.
                if direction == "decoding":
                    self._cell(labels._replace(voxels="high_ev"), bands)
        for subject, (features, names) in product(subjects, study.banded_sets.items()):
            bands = {name: self._feature_set(subject, name) for name in names}
            for protocol in study.held_out:
                self._cell(FitLabels(subject, features, JOINT, protocol), bands)

    def _cell(self, labels: FitLabels, bands: dict[FeatureLabels, FeatureSet]) -> None:
        study, own, runs = self.study, self.study.statistics, self.sources.runs(labels.subject)
        if not any(band.follows_onset for band in bands.values()) and not study.save_models:
            runs = [replace(run, timing=replace(run.timing, start=0)) for run in runs]
        tested, encodes = labels.protocol in study.held_out, labels.direction == "encoding"
        self.cells[labels] = []
        for training in study.trainings(labels.mapping, labels.protocol, labels.direction):
            protocol = study.protocol(labels.protocol, labels.subject, training.validation)
            job = FitJob(
                self.plan.results,
                labels,
                self.responses[labels.subject],
                runs,
                [*bands.values()],
                training,
                protocol,
                study.ev_threshold if labels.voxels == "high_ev" else None,
                block=study.in_trs(own.block) if tested else 0,
                segment=study.in_trs(own.segment) if tested and not encodes else 0,
                permutations=own.permutations if tested and encodes else 0,
                is_large=protocol.spans_stories and study.dataset.unit == "voxels",
                recipe=study.saved_recipe([*bands]) if study.save_models else "",
            )
            self.cells[labels].append(job.output)
            self._fits[job.design].append(job)

    def _feature_set(self, subject: str, labels: FeatureLabels) -> FeatureSet:
        words, file = self._heard(subject), self.measures.get(labels.model, [Path()])[0]
        if network := self.study.network_of(labels):
            file = self.features[network, labels.representation]
        own = self.sources.arrays.get(labels.model, {})
        arrays = {story: Path(path) for story, path in own.items() if story in words}
        return self.study.feature_set(labels, words, file, arrays)

    def _heard(self, subject: str) -> dict[str, WordFile]:
        return {story: self.words[story] for story in self.study.dataset.stories_of(subject)}
