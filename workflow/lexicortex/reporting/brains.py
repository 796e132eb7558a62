"""Panels that show one value a voxel: on the brain, or as a histogram."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from lexicortex.anatomy.canvas import Canvas
from lexicortex.arrays import BoolArray, FloatArray
from lexicortex.reporting.figures import BLUE, GREY, plain_ticks

SATURATED_PERCENT = 0.2
N_BINS = 50


@dataclass(frozen=True)
class Layer:
    """One value a voxel. ``high`` marks the high-EV voxels, where they are known."""

    title: str
    values: FloatArray
    canvas: Canvas | None
    high: BoolArray | None = None
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Scale:
    """The colours and the bins that all panels of a figure share."""

    label: str
    colors: ScalarMappable
    bins: list[float]

    @classmethod
    def spanning(
        cls, shown: Iterable[FloatArray], label: str, colormap: str, *, signed: bool
    ) -> Self:
        """A few extreme voxels saturate the colours, but every voxel is within the bins."""
        values = np.concatenate([[0], *shown])
        limit = max(float(np.nanpercentile(np.abs(values), 100 - SATURATED_PERCENT)), 0.01)
        bins = np.linspace(np.nanmin(values), max(np.nanmax(values), 0.01), N_BINS + 1)
        colors = ScalarMappable(Normalize(-limit if signed else 0, limit), colormap)
        return cls(label, colors, bins.tolist())

    def add_bar(self, canvas: Figure, beneath: Sequence[Axes], *, extend: bool = True) -> None:
        canvas.colorbar(
            self.colors,
            ax=beneath,
            location="bottom",
            label=self.label,
            extend=("both" if self.colors.norm.vmin else "max") if extend else "neither",
            shrink=0.6,
            aspect=40,
            pad=0.01,
        )


def draw_brain(
    axes: Axes, canvas: Canvas, values: FloatArray, scale: Scale, *, named: bool = False
) -> None:
    """Paint values over the curvature, which shows wherever they are NaN."""
    painted = canvas.paint(values)
    grey = np.nan_to_num(canvas.background, nan=1)[..., None]
    colors = scale.colors.to_rgba(np.nan_to_num(painted))[..., :3]
    image = np.where(np.isnan(painted)[..., None], grey, colors)
    axes.imshow((255 * image).round().astype(np.uint8), aspect=canvas.aspect, interpolation="none")
    axes.plot(*canvas.outlines.T, c="0.15", lw=0.4 if named else 0.2, scalex=False, scaley=False)
    halo = [withStroke(linewidth=0.9, foreground="white")]
    for text, x, y in canvas.captions if named else []:
        axes.text(
            x, y, text, size=5.5, ha="center", va="center", path_effects=halo, in_layout=False
        )
    for x, side in ((0, "L"), (1, "R")):
        align = "right" if x else "left"
        axes.text(x, 0, side, ha=align, va="bottom", size=7, c="0.3", transform=axes.transAxes)
    axes.set_axis_off()


def draw_histogram(axes: Axes, layer: Layer, scale: Scale, unit: str) -> None:
    """Count on a logarithmic axis, since high-EV voxels are few."""
    groups = {f"All {unit}": (layer.values, GREY)}
    if layer.high is not None:
        groups["High EV"] = (layer.values[layer.high], BLUE)
    for label, (values, color) in groups.items():
        counts, _ = np.histogram(values[~np.isnan(values)], scale.bins)
        axes.stairs(counts, scale.bins, fill=True, color=color, label=label)
    axes.axvline(0, c="black", lw=0.5)
    axes.set(ylim=(0.7, max(len(layer.values), 2)), yscale="log")
    axes.set(xlabel=scale.label, ylabel=unit.capitalize())
    plain_ticks(axes.yaxis)
