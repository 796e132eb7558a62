"""Plan a captioning study."""

from pathlib import Path

from lexicortex.captioning.data import jobs as data
from lexicortex.captioning.data.sources import CaptionSources
from lexicortex.captioning.metrics.programs import find_programs
from lexicortex.captioning.models.jobs import CaptionNew, CaptionTest, CaptionTrain
from lexicortex.captioning.report import jobs as report
from lexicortex.jobs.plan import Plan
from lexicortex.jobs.shared import FetchModel, plan_downloads, plan_provenance
from lexicortex.settings.captioning import Captioning, CaptionSettings
from lexicortex.storage.bundle import PACKAGE, RESOURCES

SYSTEMS = {
    "end_to_end": {"encoder", "decoder", "beams"},
    "paper": {"encoder", "decoder", "beams"},
    "improved": {"improved", "decoder", "beams"},
}
"""The settings that each depends on."""


class CaptionPlan(Plan):
    def __init__(self, study: CaptionSettings) -> None:
        super().__init__(results := f"results/{study.name}")
        self._study, self._sources = study, CaptionSources(study)
        self._models: dict[str, Path] = {}
        own, subjects = study.captioning, study.dataset.subjects
        inputs = [*dict.fromkeys(path for s in subjects for path in self._sources.paths(s))]
        plan_downloads(self, self._sources.downloads.values(), study.mirror)
        judge = self._fetch("similarity", own.similarity_model)
        if own.embedding.provider == "local":
            self._fetch("embedding", str(own.embedding.model), own.embedding.revision)
        if study.dataset.source == "simulated":
            self._simulate(inputs)
        views = plan_provenance(self, study, inputs)
        files = {subject: self._subject(subject) for subject in subjects}
        name = Path(own.similarity_model).name
        scores = self.add(report.CaptionScores(results, files, judge, name, find_programs()))
        means, each = scores.outputs
        views += [scores, self.add(report.CaptionTables(results, means, each))]
        for subject, paths in files.items():
            views += [self.add(report.CaptionFigures(results, subject, paths, each, study.seed))]
        self.targets += [path for job in views for path in job.outputs]
        shown = [*self.targets, *sorted(PACKAGE.glob("**/templates/*"))]
        page = report.CaptionReport(results, study, [*self._models.values()], after=shown)
        self.targets += [job.output for job in self if isinstance(job, CaptionNew)]
        self.targets += self.add(page).outputs

    def _fetch(self, use: str, model: str, revision: str | None = None) -> Path:
        job = self.add(FetchModel(self.results, use, model, revision, self._study.mirror))
        return self._models.setdefault(use, job.output)

    def _simulate(self, inputs: list[str]) -> None:
        own, files = self._study.dataset.simulation, self._sources.files
        coco, grammar = next(iter(files.values()))["coco"], RESOURCES / "captioning/scenes.yaml"
        if not self._sources.real_captions:
            everyone = [*files.values()]
            self.add(data.CaptionScenes(self.results, grammar, everyone, own.test_images, own.seed))
        made, after = [path for path in inputs if path not in coco], [*map(Path, coco)]
        model, settings = self._fetch("simulation", own.model), own.model_dump(exclude={"model"})
        self.add(data.CaptionSimulate(self.results, made, model, files, settings, after=after))

    def _subject(self, subject: str) -> dict[str, Path]:
        """Plan as far as the test, and give the files that are scored."""
        study, own, results = self._study, self._study.captioning, self.results
        stimuli, responses, embeddings = self._prepare(subject)
        common, models = (study.seed, own.decoder.epochs), {}
        for system, keys in SYSTEMS.items():
            images = stimuli, responses, None if system == "end_to_end" else embeddings
            used = Captioning(**own.model_dump(include=keys))
            train = self.add(CaptionTrain(results, subject, *images, *common, system, used))
            models[system], searches = train.outputs
            self.targets.append(searches)
        test = CaptionTest(results, subject, stimuli, responses, embeddings, *common, models)
        captions, predictions = self.add(test).outputs
        self.targets.append(stimuli)
        if new := self._sources.new.get(subject):
            self.add(CaptionNew(results, subject, Path(new), models, own.new.standardize))
        return {
            "stimuli": stimuli,
            "responses": responses,
            "captions": captions,
            "predictions": predictions,
        }

    def _prepare(self, subject: str) -> tuple[Path, Path, Path]:
        study, own, results = self._study, self._study.captioning.embedding, self.results
        files, add = self._sources.files[subject], self.add

        def reads(*keys: str) -> list[Path]:
            return [*map(Path, self._sources.paths(subject, keys))]

        shares = study.dataset.model_dump(include={"test", "validation"})
        tables = reads("design", "info", "coco", "captions", "trials")
        listing = data.CaptionStimuli(results, subject, files, shares, study.seed, after=tables)
        stimuli, trials = add(listing).outputs
        betas = reads("mask", "betas", "hemispheres", "responses")
        averaging = data.CaptionResponses(results, subject, files, stimuli, trials, after=betas)
        responses = add(averaging).output
        if own.provider == "local":
            embed = data.CaptionEmbed(results, subject, stimuli, self._models["embedding"])
            return stimuli, responses, self.add(embed).output
        # Nothing is paid for until the responses have proved usable.
        paid = data.CaptionOpenai(
            results, subject, stimuli, str(own.model), own.batch_size, after=[responses]
        )
        return stimuli, responses, self.add(paid).output
