"""Each feature set's held-out score beside the controls'."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.choices import MOST_DRAWN
from lexicortex.reporting.figures import BLUE, GREY, ORANGE, figure
from lexicortex.reporting.heldout import Comparison
from lexicortex.reporting.names import feature_name

COLORS = {"ie": ORANGE, "hs": BLUE, "own": "#009E73", "joint": "#CC79A7"}
IN_CONTEXT, BASELINE = "#56B4E9", "#E69F00"
MARKERS = "os^DvP<X>"


def plot_heldout(stem: str | Path, shown: Sequence[Comparison], unit: str, simulated: bool) -> None:
    """One protocol: a row of panels for each direction, and a column for each mapping."""
    directions = list(dict.fromkeys(comparison.direction for comparison in shown))
    row_height = min(0.14 + 0.05 * shown[0].r.shape[1], 0.45)
    height = 0.7 + len(directions) * (0.9 + row_height * max(len(own.r) for own in shown))
    with figure(stem, height, simulated=simulated) as page:
        shape = len(directions), len(shown) // len(directions)
        grid = page.subplots(*shape, sharex="row", squeeze=False)
        named = None
        for axes, comparison in zip(grid.flat, shown, strict=True):
            legend = _draw(axes, comparison)
            if axes not in grid[:, 0] and comparison.r.index.equals(named):
                axes.set_yticklabels([])
            named = comparison.r.index
            axes.set_title(fill(comparison.title(unit), 100 // shape[1]), size=8)
            axes.set_xlabel(f"Mean r on {PROTOCOLS[comparison.protocol].label}")
        page.legend(legend.values(), legend, loc="outside lower center", ncols=min(len(legend), 5))


def _draw(axes: Axes, comparison: Comparison) -> dict[str, Artist]:
    r, rows = comparison.r, np.arange(len(comparison.r))
    colors = [
        BASELINE
        if model in comparison.baselines
        else GREY
        if model in comparison.controls
        else COLORS.get(kind, IN_CONTEXT)
        for model, kind in r.index
    ]
    axes.barh(rows, r.mean(axis=1), 0.7, color=colors, alpha=0.55)
    axes.axvline(0, c="black", lw=0.6)
    legend: dict[str, Artist] = {}
    size = 3 if r.shape[1] < 60 else 1.2
    offsets = 0.7 * ((np.arange(r.shape[1]) + 0.5) / r.shape[1] - 0.5)
    for subject, offset, marker in zip(r, offsets, cycle(MARKERS)):
        # Markers that came round again would give two subjects one name.
        name, marker = (subject, marker) if r.shape[1] <= len(MARKERS) else ("One subject", "o")
        low, high = comparison.low[subject], comparison.high[subject]
        if r.shape[1] <= MOST_DRAWN:
            axes.hlines(rows + offset, low, high, colors="black", lw=0.5)
        (legend[name],) = axes.plot(
            r[subject], rows + offset, marker, c="black", mfc="white", ms=size, mew=size / 5
        )
    axes.set_yticks(rows, [feature_name(*features) for features in r.index])
    axes.set_ylim(len(r) - 0.5, -0.5)
    axes.use_sticky_edges = False
    return legend
