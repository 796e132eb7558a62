"""Each feature set's held-out score beside the controls'."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from lexicortex.reporting.figures import BLUE, GREY, ORANGE, figure
from lexicortex.reporting.heldout import HELD_OUT, Comparison
from lexicortex.reporting.names import feature_name

COLORS = {"ie": ORANGE, "hs": BLUE, "own": "#009E73", "control": GREY}
MARKERS = "os^DvP<X>"


def plot_heldout(stem: str | Path, shown: Sequence[Comparison], unit: str, simulated: bool) -> None:
    """One protocol: a row of panels for each direction, and a column for each mapping."""
    directions = list(dict.fromkeys(comparison.direction for comparison in shown))
    height = 0.7 + len(directions) * (0.9 + 0.2 * len(shown[0].r))
    with figure(stem, height, simulated=simulated) as page:
        shape = len(directions), len(shown) // len(directions)
        grid = page.subplots(*shape, sharex="row", sharey=True, squeeze=False)
        for axes, comparison in zip(grid.flat, shown, strict=True):
            legend = _draw(axes, comparison)
            axes.set_title(fill(comparison.title(unit), 100 // shape[1]), size=8)
            axes.set_xlabel(f"Mean r on {HELD_OUT[comparison.protocol]}")
        page.legend(legend.values(), legend, loc="outside lower center", ncols=min(len(legend), 5))


def _draw(axes: Axes, comparison: Comparison) -> dict[str, Artist]:
    r, rows = comparison.r, np.arange(len(comparison.r))
    colors = [COLORS[kind] for _, kind in r.index]
    axes.barh(rows, r.mean(axis=1), 0.7, color=colors, alpha=0.55)
    axes.axvline(0, c="black", lw=0.6)
    legend: dict[str, Artist] = {}
    for subject, marker in zip(r, cycle(MARKERS)):
        # Markers that came round again would give two subjects one name.
        name, marker = (subject, marker) if r.shape[1] <= len(MARKERS) else ("One subject", "o")
        (legend[name],) = axes.plot(r[subject], rows, marker, c="black", mfc="none", ms=4, mew=0.6)
    axes.set_yticks(rows, [feature_name(*features) for features in r.index])
    axes.set_ylim(len(r) - 0.5, -0.5)
    axes.use_sticky_edges = False
    return legend
