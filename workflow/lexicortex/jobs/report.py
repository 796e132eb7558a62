"""Plan the tables, figures, volumes and page of a study of stories."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from lexicortex.evaluation.fits import FitLabels
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.jobs import figures, tables
from lexicortex.jobs import group_views as views
from lexicortex.jobs.analysis import Analysis
from lexicortex.jobs.job import Job
from lexicortex.jobs.measures import CoverageTable
from lexicortex.jobs.plan import Plan
from lexicortex.jobs.sweeps import DepthViews
from lexicortex.jobs.text import plan_text
from lexicortex.models.registry import JOINT, MAPPINGS
from lexicortex.protocols.registry import PUBLISHED
from lexicortex.reporting.choices import MapChoice, drawn_subjects, table_names
from lexicortex.settings.study import Maps
from lexicortex.storage.bundle import PACKAGE, RESOURCES


class Report:
    """Adds to the plan of an analysis. What a config does not call for is not planned."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._study, self._results = analysis, analysis.study, analysis.plan.results
        self._choice, dataset = MapChoice.of(analysis.study), analysis.study.dataset
        self._responses = {
            s: (own, dataset.test_story_of(s)) for s, own in analysis.responses.items()
        }
        self._drawn = {s: self._responses[s] for s in drawn_subjects(analysis.study)}
        self._cells: dict[str, dict[FitLabels, list[Path]]] = defaultdict(dict)
        for labels, seeds in analysis.cells.items():
            self._cells[labels.subject][labels] = seeds

    def plan(self) -> Plan:
        analysis, plan = self._analysis, self._analysis.plan
        shown = [*analysis.records, analysis.scores, analysis.tests]
        shown += [path for own in analysis.lags.values() for path in own]
        for job in (*self._of_data(), *self._of_scores(), *self._of_group(), *self._maps()):
            shown += plan.add(job).outputs
        for job in self._of_subjects():
            (shown if job.listener in self._drawn else plan.targets).extend(plan.add(job).outputs)
        if group := analysis.group:
            shown += group.outputs
        shown += plan_text(analysis, [*self._drawn])
        templates = sorted(PACKAGE.glob("reporting/templates/*"))
        page = plan.add(tables.ReportPage(self._results, self._study, shown, after=templates))
        plan.targets += [*shown, page.output]
        for subject, anatomy in analysis.anatomy.items():
            files = anatomy, self._responses[subject], self._encoded(subject)
            plan.targets += plan.add(figures.Volumes(self._results, subject, *files)).outputs
        plan.targets += [path for job in plan.rules()["fit"] for path in job.outputs[1:]]
        for job in self._maps_on_request():
            plan.add(job, on_request=True)
        return plan

    def _of_data(self) -> Iterator[Job]:
        analysis, study, results = self._analysis, self._study, self._results
        dataset, timing, story = study.dataset, analysis.sources.timing, study.dataset.test_story
        synthesised = dataset.source == "simulated" and not dataset.audio
        yield tables.StudyTables(
            results,
            self._responses,
            {name: analysis.features[name, study.kinds_of(name)[0]] for name in study.readers},
            story,
            analysis.words[story],
            timing[story],
            study.lowercase,
            synthesised and not dataset.words,
            study.ev_threshold,
        )
        looks = dataset.tr, study.ev_threshold, dataset.unit
        yield figures.ReliabilityFigures(
            results, self._drawn, self._of_drawn(analysis.names), *looks
        )
        if study.whisper:
            stories = analysis.sources.stories
            words = [Path(p) for own in stories.values() for p in (own.heard, own.reference) if p]
            yield tables.TranscriptTable(results, stories, timing, synthesised, after=words)
        if counts := {name: own for name, (_, own) in analysis.measures.items()}:
            yield CoverageTable(results, counts)
        if anatomy := self._of_drawn(analysis.anatomy):
            yield figures.EvMap(results, anatomy, {s: self._responses[s] for s in anatomy})

    def _of_scores(self) -> Iterator[Job]:
        analysis, study, results = self._analysis, self._study, self._results
        scores, tests, dataset = analysis.scores, analysis.tests, study.dataset
        named = {name: own for p in study.protocols for name, own in table_names(study, p).items()}
        yield tables.ScoreTables(results, scores, named, study.ev_threshold)
        unit = dataset.unit
        yield figures.SummaryFigures(results, analysis.lags, scores, tests, study.held_out, unit)
        if PUBLISHED in study.protocols:
            quoted, unmapped = RESOURCES / "published/liu-kobayashi-2026.tsv", {"maps": Maps()}
            yield tables.PublishedTable(results, scores, quoted, study.model_copy(update=unmapped))
        if swept := [own for own in study.feature_sets if study.is_sweep(own) and not own.control]:
            fits = [path for own in swept for path in self._leading(own, study.directions[0])]
            yield figures.LayerFigure(results, fits, unit)
            if study.held_out and "encoding" in study.directions:
                yield self._depth(swept)
        if not study.held_out:
            return
        decodes, segment = "decoding" in study.directions, study.in_trs(study.statistics.segment)
        kinds = ["intervals", "paired"]
        kinds += ["partition"] * bool(study.all_partitions) + ["identification"] * decodes
        each, fdr = list(product(kinds, study.held_out)), study.statistics.fdr
        yield tables.EvidenceTables(
            results, scores, tests, each, fdr, segment * dataset.tr, study.all_partitions
        )
        if decodes:
            runs = (run for s in self._drawn for run in analysis.sources.runs(s))
            tested = (run for run in runs if run.story == self._drawn[run.subject][1])
            heard = {
                run.subject: (run.story, analysis.words[run.story], run.timing) for run in tested
            }
            fits = self._leading(self._choice.main, "decoding")
            yield tables.PassageTable(results, fits, heard, segment)

    def _depth(self, swept: list[FeatureLabels]) -> Job:
        analysis, study = self._analysis, self._study
        rest = self._choice.mapping, study.strictest_protocol
        labels = [FitLabels(*own, *rest) for own in product(study.dataset.subjects, swept)]
        return DepthViews(
            self._results,
            {own: analysis.cells[own] for own in labels},
            {own[:2]: analysis.features[own[:2]] for own in swept},
            analysis.targets,
            [self._choice.subject],
            study.statistics.fdr,
            study.dataset.unit,
        )

    def _of_group(self) -> Iterator[Job]:
        analysis, study, results, choice = self._analysis, self._study, self._results, self._choice
        if analysis.listeners:
            yield views.ListenerFigure(results, analysis.listeners, study.dataset.high_motion)
        if not (analysis.group and study.has_group_view):
            return
        yield views.GroupSummary(
            results,
            analysis.group.output,
            analysis.scores,
            study.model_copy(update={"maps": Maps()}),
        )
        if analysis.anatomy.keys() == analysis.responses.keys() and analysis.targets.may_correspond:
            cells = {
                own: paths for own, paths in analysis.cells.items() if own.direction == "encoding"
            }
            shown = [
                (own, choice.mapping, study.strictest_protocol)
                for own in {choice.main: 0, **dict.fromkeys(choice.figure4)}
            ]
            yield views.GroupMaps(
                results, cells, shown, analysis.targets, analysis.isc, study.maps.colormap
            )

    def _of_drawn[T](self, by_subject: Mapping[str, T]) -> dict[str, T]:
        return {subject: own for subject, own in by_subject.items() if subject in self._drawn}

    def _of_subjects(self) -> Iterator[Job]:
        study, choice, anatomy = (
            self._study,
            self._choice,
            self._analysis.sources.placed,
        )
        for subject, cells in self._cells.items():
            trained = (seeds for own, seeds in cells.items() if MAPPINGS[own.mapping].has_curves)
            if fits := [path for seeds in trained for path in seeds]:
                yield figures.TrainingCurves(self._results, subject, fits)
            files, fits = anatomy.get(subject), [p for own in self._encoded(subject) for p in own]
            names = self._analysis.names.get(subject)
            has_regions = files and (
                files.regions or "overlays.svg" in getattr(files, "pycortex", ())
            )
            if fits and (names or has_regions):
                yield tables.RegionTable(
                    self._results,
                    subject,
                    names or self._analysis.anatomy[subject],
                    fits,
                    study.ev_threshold,
                    study.statistics.fdr,
                    choice.mapping,
                    study.strictest_protocol,
                    choice.region_columns,
                )

    def _maps(self) -> Iterator[Job]:
        study, choice = self._study, self._choice
        for protocol in study.protocols if "encoding" in study.directions else ():
            suffix, one, everyone = study.suffix(protocol), [choice.subject], [*self._drawn]
            for name, shows, mapping, subjects, sets in (
                (f"figure3{suffix}", "scores", choice.mapping, everyone, [choice.main]),
                (f"figure4{suffix}", "scores", choice.mapping, one, choice.figure4),
                (f"difference{suffix}", "differences", choice.mapping, one, choice.difference),
                (f"partition_{protocol}", "partitions", JOINT, one, choice.partition),
            ):
                cells = [FitLabels(*own, mapping, protocol) for own in product(subjects, sets)]
                if cells and cells[0] in self._analysis.cells:
                    yield self._map(name, shows, cells)

    def _maps_on_request(self) -> Iterator[Job]:
        named: dict[str, list[FitLabels]] = defaultdict(list)
        for own in self._analysis.cells:
            if own.direction == "encoding" and own.mapping != JOINT:
                name = f"maps/{own.subject}/{own.mapping}/{own.protocol}/{own.features.model}"
                named[name].append(own)
        return (self._map(name, "scores", cells) for name, cells in named.items())

    def _map(self, name: str, shows: Any, cells: list[FitLabels]) -> Job:
        analysis, study = self._analysis, self._study
        fits, known = [analysis.cells[own] for own in cells], analysis.anatomy
        anatomy = {own.subject: known[own.subject] for own in cells if own.subject in known}
        names = {s: analysis.names[s] for s in {own.subject: 0 for own in cells} if analysis.names}
        looks = study.ev_threshold, study.maps.colormap, study.dataset.unit
        parts = study.all_partitions if shows == "partitions" else ()
        return figures.ScoreMaps(self._results, name, shows, fits, anatomy, names, *looks, parts)

    def _encoded(self, subject: str) -> list[list[Path]]:
        return [seeds for own, seeds in self._cells[subject].items() if own.direction == "encoding"]

    def _leading(self, features: FeatureLabels, direction: str) -> list[Path]:
        """Each drawn subject's first fit with the maps' mapping, under the strictest protocol."""
        rest = self._choice.mapping, self._study.strictest_protocol, direction
        return [
            own[FitLabels(s, features, *rest)][0] for s, own in self._of_drawn(self._cells).items()
        ]
