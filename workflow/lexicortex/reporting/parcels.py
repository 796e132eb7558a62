"""Named columns of the responses, as bars."""

import numpy as np
from matplotlib.axes import Axes

from lexicortex.reporting.brains import Layer, Scale
from lexicortex.reporting.figures import BLUE, GREY

MOST_BARS = 20


def shortened(name: str, longest: int = 32) -> str:
    """Atlases' names differ at both ends."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"


def draw_bars(axes: Axes, layer: Layer, scale: Scale) -> None:
    """Every parcel in its order or, of too many, those that lie furthest from zero."""
    shown = np.arange(len(names := layer.names))
    if len(names) > MOST_BARS:
        shown = np.argsort(-np.abs(layer.values), kind="stable")[:MOST_BARS]
        shown = shown[np.argsort(-layer.values[shown], kind="stable")]
    rows, values = np.arange(len(shown)), layer.values[shown]
    axes.barh(rows, values, color=GREY, label="All parcels")
    if layer.high is not None and (high := layer.high[shown]).any():
        axes.barh(rows[high], values[high], color=BLUE, label="High EV")
    for row in rows[np.isnan(values)]:
        axes.text(0, row, " left out", va="center", size=6, c="0.3")
    axes.set_yticks(rows, [shortened(names[column]) for column in shown.tolist()], size=6.5)
    axes.locator_params(axis="x", nbins=5)
    axes.axvline(0, c="black", lw=0.5)
    some = f", in the {MOST_BARS} strongest of {len(names):,}" * (len(names) > MOST_BARS)
    axes.set(
        xlabel=scale.label + some,
        xlim=(scale.bins[0], scale.bins[-1]),
        ylim=(len(rows) - 0.4, -0.6),
    )
