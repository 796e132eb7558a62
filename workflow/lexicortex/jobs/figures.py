"""The jobs that draw a study's figures, and write its volumes.

``responses`` has a subject's file and test story. Each of ``cells`` has a fit for each seed.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.targets import read_target_names
from lexicortex.jobs.job import Summary, figure_files
from lexicortex.statistics.partition import Partition


class ReliabilityFigures(Summary):
    writes = figure_files(["figure1", "figure2"])

    responses: Mapping[str, tuple[Path, str]]
    names: Mapping[str, Path]
    tr: float
    ev_threshold: float
    unit: str

    def run(self) -> None:
        from lexicortex.reporting.reliability_figures import plot_ev, plot_repeats

        subjects = {subject: Responses(*own) for subject, own in self.responses.items()}
        names = {subject: read_target_names(path) for subject, path in self.names.items()}
        plot_repeats(self.stem, subjects, self.tr, names)
        plot_ev(self.stem.with_name("figure2"), subjects, self.ev_threshold, self.unit)


class SummaryFigures(Summary):
    """The scores against lag, and the held-out scores against their controls."""

    lags: Mapping[str, Sequence[Path]]
    scores: Path
    tests: Path
    protocols: Sequence[str]
    unit: str

    @property
    def patterns(self) -> Sequence[str]:
        return figure_files(["lags", *self.protocols])

    def run(self) -> None:
        from lexicortex.evaluation.scores import read_scores
        from lexicortex.reporting.heldout import comparisons
        from lexicortex.reporting.heldout_figure import plot_heldout
        from lexicortex.reporting.lag_figure import plot_lags
        from lexicortex.statistics.contrasts import read_tests
        from lexicortex.storage.tsv import read_tsv

        lags = {s: (read_tsv(a, ()), read_tsv(b, ["story"])) for s, (a, b) in self.lags.items()}
        plot_lags(self.stem, lags)
        scores = read_scores(self.scores)
        compared = list(comparisons(scores, read_tests(self.tests)))
        for protocol in self.protocols:
            shown = [own for own in compared if own.protocol == protocol]
            plot_heldout(self.stem.with_name(protocol), shown, self.unit, scores.simulated.any())


class LayerFigure(Summary):
    writes = figure_files(["layers"])

    fits: Sequence[Path]
    unit: str

    def run(self) -> None:
        from lexicortex.reporting.layer_figure import plot_layers

        plot_layers(self.stem, map(read_fit, self.fits), self.unit)


class TrainingCurves(Summary):
    writes = figure_files(["curves/{subject}"])
    batch = "views"

    subject: str
    fits: Sequence[Path]

    def run(self) -> None:
        from lexicortex.reporting.curves import plot_curves

        plot_curves(self.stem, map(read_fit, self.fits))


class ScoreMaps(Summary):
    writes = figure_files(["{figure}"])

    figure: str
    shows: Literal["scores", "differences", "partitions"]
    cells: Sequence[Sequence[Path]]
    anatomy: Mapping[str, Path]
    names: Mapping[str, Path]
    ev_threshold: float
    colormap: str
    unit: str
    partitions: Sequence[Partition] = ()

    def run(self) -> None:
        from lexicortex.reporting.maps import Mapper

        mapper = Mapper(self.anatomy, self.ev_threshold, self.colormap, self.unit, self.names)
        cells = [[*map(read_fit, cell)] for cell in self.cells]
        getattr(mapper, self.shows)(self.stem, cells, *self.partitions)


class EvMap(Summary):
    writes = figure_files(["ev"])

    anatomy: Mapping[str, Path]
    responses: Mapping[str, tuple[Path, str]]

    def run(self) -> None:
        from lexicortex.reporting.maps import plot_ev_map

        subjects = {subject: Responses(*own) for subject, own in self.responses.items()}
        plot_ev_map(self.stem, subjects, self.anatomy)


class Volumes(Summary):
    """Its output lists the volumes. As a folder, it would be emptied of a user's own files too."""

    writes = ("volumes/{subject}/volumes.tsv",)
    batch = "views"

    subject: str
    anatomy: Path
    responses: tuple[Path, str]
    cells: Sequence[Sequence[Path]]

    def run(self) -> None:
        from lexicortex.anatomy.stored import Anatomy
        from lexicortex.reporting.volumes import subject_maps, write_maps

        maps = subject_maps(self.cells, responses := Responses(*self.responses))
        write_maps(self.output, Anatomy.read(self.anatomy), maps, responses.simulated)
