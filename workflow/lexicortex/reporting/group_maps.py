"""The mean over subjects in each column, where their columns correspond."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from lexicortex.anatomy.canvas import Canvas
from lexicortex.arrays import FloatArray, IntArray
from lexicortex.reporting.brains import Scale, draw_brain
from lexicortex.reporting.figures import explain_empty, figure, n_rows, panels

OWN_SPACES = "The subjects are not in one standard space,\nso there is no map of the group."


def group_mean(
    values: Iterable[tuple[str, FloatArray]], places: Mapping[str, IntArray]
) -> FloatArray:
    """In the first subject's columns, over those who have a value there."""
    total, n = np.zeros((2, max(own.max() for own in places.values()) + 1))
    for subject, own in values:
        total[places[subject]] += np.nan_to_num(own)
        n[places[subject]] += ~np.isnan(own)
    return (total / np.where(n > 0, n, np.nan))[next(iter(places.values()))]


def plot_group_maps(
    stem: str | Path,
    layers: Sequence[tuple[str, FloatArray]],
    canvas: Canvas | None,
    colormap: str,
    simulated: bool,
) -> None:
    """ISC is far larger than r, so each map has its own colours."""
    with figure(stem, 0.4 + 2.9 * max(n_rows(len(layers), 2), 0.3), simulated=simulated) as page:
        if not (canvas and layers):
            explain_empty(page.subplots(), "", OWN_SPACES)
            return
        for axes, (title, values) in zip(panels(page, len(layers), 2), layers, strict=True):
            scale = Scale.spanning([values], "Mean r over subjects", colormap, signed=True)
            draw_brain(axes, canvas, values, scale)
            scale.add_bar(page, [axes])
            axes.set_title(title)
