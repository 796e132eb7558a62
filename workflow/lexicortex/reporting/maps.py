"""Figures 3 and 4, and the maps of EV and of how IE and HS differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from lexicortex.anatomy.canvas import Canvas
from lexicortex.anatomy.stored import Anatomy
from lexicortex.evaluation.fits import Fit
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.scores import voxel_scores
from lexicortex.evaluation.targets import read_target_names
from lexicortex.models.registry import MAPPINGS
from lexicortex.reporting.brains import Layer, Scale, draw_brain, draw_histogram
from lexicortex.reporting.figures import NO_REPEATS, explain_empty, figure, n_rows, panels
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.parcels import MOST_BARS, draw_bars
from lexicortex.statistics.partition import Partition

type Cells = Sequence[Sequence[Fit]]
"""Encoding fits. Each cell has one for each seed."""


@dataclass(frozen=True)
class Mapper:
    """Draws a study's maps. A subject with no file in ``anatomy`` gets histograms alone.

    With a file in ``names`` for each subject, parcels with no place are shown as named bars.
    """

    anatomy: Mapping[str, Path]
    ev_threshold: float
    colormap: str = "RdBu_r"
    unit: str = "voxels"
    names: Mapping[str, Path] = field(default_factory=dict)

    def scores(self, stem: str | Path, cells: Cells) -> None:
        """A row for each cell: its r over the whole cortex, on high-EV voxels, and counted."""
        self._plot(stem, [self._layer(cell) for cell in cells], "r", cells[0][0])

    def differences(self, stem: str | Path, cells: Cells) -> None:
        """The same for each model's IE less its HS. The cells alternate between the two."""
        layers = [self._layer(cell) for cell in cells]
        differences = [
            replace(ie, title=f"{ie.title} − HS", values=ie.values - hs.values)
            for ie, hs in zip(layers[0::2], layers[1::2], strict=True)
        ]
        self._plot(stem, differences, "r(IE) − r(HS)", cells[0][0])

    def partitions(self, stem: str | Path, cells: Cells, *partitions: Partition) -> None:
        """The same for the parts of R², from the cells of all the partitions' fits."""
        fits = {
            (cell[0].labels["model"], cell[0].labels["representation"]): self._layer(cell, "r2")
            for cell in cells
        }
        layers = [
            replace(
                fits[part.added[0][:2]],
                title=f"{cells[0][0].labels['subject']}, {own.name}:\n{part.label}",
                values=part.of(lambda fit: fits[fit[:2]].values),
            )
            for own in partitions
            for part in own.parts
        ]
        self._plot(stem, layers, "Part of R²", cells[0][0])

    @cached_property
    def _canvases(self) -> dict[str, Canvas | None]:
        read = {path: Anatomy.read(path).canvas for path in {*self.anatomy.values()}}
        return {subject: read[path] for subject, path in self.anatomy.items()}

    def _layer(self, fits: Sequence[Fit], metric: str = "r") -> Layer:
        labels, scores = fits[0].labels, voxel_scores(fits)
        title = f"{labels['subject']}, {feature_name(labels['model'], labels['representation'])}"
        high = scores["ev"] > self.ev_threshold if "ev" in scores else None
        subject = labels["subject"]
        canvas = self._canvases.get(subject)
        names = read_target_names(self.names[subject]) if self.names and not canvas else ()
        return Layer(title, scores[metric], canvas, high, names)

    def _plot(self, stem: str | Path, layers: Sequence[Layer], label: str, fit: Fit) -> None:
        scale = Scale.spanning(
            [layer.values for layer in layers], label, self.colormap, signed=True
        )
        n_brains = max((2 - (own.high is None) for own in layers if own.canvas), default=0)
        n_bars = min(max(len(own.names) for own in layers), MOST_BARS)
        n_columns, row_height = (2, 0.7 + 0.12 * n_bars) if n_bars else (3, 1.7)
        height = 0.8 + row_height * n_rows(len(layers), n_columns)
        height = 1.2 + 1.55 * len(layers) if n_brains else height
        with figure(stem, height, simulated=fit.simulated) as page:
            if n_brains:
                ratios = [2.9 / n_brains] * n_brains + [1]
                grid = page.subplots(len(layers), n_brains + 1, width_ratios=ratios, squeeze=False)
                for row, layer in zip(grid, layers, strict=True):
                    self._draw_brains(row[:-1], layer, scale)
                scale.add_bar(page, list(grid[:, :-1].flat))
                counted = list(grid[:, -1])
            else:
                counted = panels(page, len(layers), n_columns)
            for axes, layer in zip(counted, layers, strict=True):
                if layer.names:
                    draw_bars(axes, layer, scale)
                else:
                    draw_histogram(axes, layer, scale, self.unit)
                if not n_brains:
                    axes.set_title(layer.title)
                elif axes is not counted[-1]:
                    axes.set(xlabel="", xticklabels=[])
            fullest = max(counted, key=lambda axes: len(axes.patches))
            page.legend(*fullest.get_legend_handles_labels(), loc="outside upper right", ncols=2)
            mapping, protocol = MAPPINGS[fit.labels["mapping"]].label, fit.labels["protocol"]
            page.supxlabel(f"Encoding with {mapping}, under {protocol}", size=8, color="0.3")

    def _draw_brains(self, row: np.ndarray, layer: Layer, scale: Scale) -> None:
        titles = [layer.title, f"EV > {self.ev_threshold:g}"]
        masked = None if layer.high is None else np.where(layer.high, layer.values, np.nan)
        for axes, title, values in zip(row, titles, (layer.values, masked), strict=False):
            if layer.canvas and values is not None:
                draw_brain(axes, layer.canvas, values, scale)
                axes.set_title(title)
            else:
                explain_empty(axes, title, NO_REPEATS if layer.canvas else "No mask or surfaces.")


def plot_ev_map(
    stem: str | Path, subjects: Mapping[str, Responses], anatomy: Mapping[str, Path]
) -> None:
    """Each subject's EV, with its regions named."""
    repeated = {s: own for s, own in subjects.items() if own.n_repeats[own.test_story] > 1}
    ev = {subject: own.statistic(own.test_story, "ev") for subject, own in repeated.items()}
    scale = Scale.spanning(ev.values(), "Explainable variance (EV)", "YlOrRd", signed=False)
    simulated = any(responses.simulated for responses in subjects.values())
    height = 0.9 + 3.6 * len(subjects)
    with figure(stem, height, simulated=simulated) as page:
        grid = panels(page, len(subjects), 1)
        for axes, subject in zip(grid, subjects, strict=True):
            if subject in ev and (canvas := Anatomy.read(anatomy[subject]).canvas):
                draw_brain(axes, canvas, ev[subject], scale, named=True)
                axes.set_title(subject)
            else:
                explain_empty(
                    axes, subject, "No standard surface." if subject in ev else NO_REPEATS
                )
        if ev:
            scale.add_bar(page, grid)
