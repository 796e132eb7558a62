"""The jobs that draw and tabulate a group's results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lexicortex.evaluation.fits import FitLabels, read_fit
from lexicortex.evaluation.targets import Targets
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.jobs.job import Summary, figure_files, table_files
from lexicortex.settings import StudySettings


class GroupSummary(Summary):
    writes = (*table_files(["group", "group_regions"]), *figure_files(["group", "group_regions"]))

    group_scores: Path
    scores: Path
    study: StudySettings

    def run(self) -> None:
        from lexicortex.evaluation.group import read_group
        from lexicortex.evaluation.scores import read_scores
        from lexicortex.reporting.group_figures import plot_group, plot_regions
        from lexicortex.reporting.group_findings import GroupView, group_table, region_table

        view, folder = GroupView.of(read_group(self.group_scores), self.study), Path(self.folder)
        group_table(view).save(folder / "tables/group")
        region_table(view).save(folder / "tables/group_regions")
        plot_group(folder / "figures/group", view, read_scores(self.scores))
        plot_regions(folder / "figures/group_regions", view)


class ListenerFigure(Summary):
    writes = figure_files(["listeners"])

    listeners: Path
    high_motion: float

    def run(self) -> None:
        from lexicortex.evaluation.listeners import read_listeners
        from lexicortex.reporting.group_figures import plot_listeners

        plot_listeners(self.stem, read_listeners(self.listeners), self.high_motion)


class GroupMaps(Summary):
    """Each encoding cell's mean r and the mean ISC as files, and those ``shown`` as a figure."""

    writes = (*figure_files(["group_maps"]), "volumes/all/volumes.tsv")

    cells: Mapping[FitLabels, Sequence[Path]]
    shown: Sequence[tuple[FeatureLabels, str, str]]
    targets: Targets
    isc: Path | None
    colormap: str

    def run(self) -> None:
        import numpy as np

        from lexicortex.anatomy.stored import Anatomy
        from lexicortex.evaluation.listeners import read_isc
        from lexicortex.evaluation.scores import voxel_scores
        from lexicortex.reporting.group_maps import group_mean, plot_group_maps
        from lexicortex.reporting.names import feature_name
        from lexicortex.reporting.volumes import metric_map, write_maps

        places, subjects = self.targets.places(), self.targets.responses
        anatomy, maps, layers = Anatomy.read(self.targets.anatomy[next(iter(subjects))]), [], []
        for cell in dict.fromkeys(own._replace(subject="") for own in self.cells) if places else ():
            seeds = ((s, self.cells[cell._replace(subject=s)]) for s in subjects)
            each = (
                (s, voxel_scores(read_fit(p, ["r", "r2"]) for p in own)["r"]) for s, own in seeds
            )
            maps.append(metric_map(cell.columns, "r", mean := group_mean(each, places)))
            layers += [(feature_name(*cell.features[:2]), mean)] * (cell[1:4] in self.shown)
        stored = ((s, read_isc(self.isc, s).values()) for s in subjects if self.isc)
        if isc := [(s, np.mean([o.values for o in own], axis=0)) for s, own in stored if own]:
            maps.append(("isc", "isc", mean := group_mean(isc, places)))
            layers.append(("Inter-subject correlation", mean))
        simulated = read_fit(next(iter(self.cells.values()))[0], ()).simulated
        plot_group_maps(self.stem, layers, anatomy.canvas, self.colormap, simulated)
        write_maps(self.outputs[-1], anatomy, maps, simulated)
