"""The job that shows sweeps over layers as a result."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lexicortex.evaluation.fits import FitLabels, read_fit
from lexicortex.evaluation.targets import Targets
from lexicortex.jobs.job import Summary, figure_files, table_files


class DepthViews(Summary):
    """``cells`` has each seed's encoding fit, and ``features`` the file of each sweep."""

    writes = (*table_files(["depth"]), *figure_files(["depth", "best_layer"]))

    cells: Mapping[FitLabels, Sequence[Path]]
    features: Mapping[tuple[str, str], Path]
    targets: Targets
    drawn: Sequence[str]
    fdr: float
    unit: str

    def run(self) -> None:
        import pandas as pd

        from lexicortex.anatomy.stored import Anatomy
        from lexicortex.evaluation.sweeps import layer_scores
        from lexicortex.features.stored import stored_depth
        from lexicortex.reporting.depth import depth_table, plot_best_layers, plot_depth

        depths = {key: stored_depth(path) for key, path in self.features.items()}
        rows, drawn = [], []
        for labels, seeds in self.cells.items():
            cell = [*map(read_fit, seeds)], depths[labels.features[:2]]
            rows.append(layer_scores(*cell, self.targets.regions(labels.subject)))
            drawn += [cell] * (labels.subject in self.drawn)
        scores, figures = pd.concat(rows, ignore_index=True), Path(self.folder, "figures")
        depth_table(scores, self.unit).save(self.stem)
        plot_depth(figures / "depth", scores, self.unit)
        placed = self.targets.anatomy.items()
        canvases = {s: Anatomy.read(path).canvas for s, path in placed if s in self.drawn}
        plot_best_layers(figures / "best_layer", drawn, canvases, self.fdr, self.unit)
