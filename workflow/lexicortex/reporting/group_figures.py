"""The group's means with their intervals, and each run beside the others."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lexicortex.evaluation.group import CONTRAST
from lexicortex.evaluation.listeners import LATE_SECONDS
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.figures import BLUE, GREY, ORANGE, explain_empty, figure, panels
from lexicortex.reporting.group_findings import GroupView
from lexicortex.reporting.parcels import MOST_BARS, shortened

MOST_NAMED = 8


def plot_group(stem: str | Path, view: GroupView, scores: pd.DataFrame) -> None:
    """Each feature set and named contrast: the subjects as dots, and the mean with its interval."""
    rows = view.select("r")
    named = {own.name: own for own in view.contrasts if own.is_named}
    rows = rows[(rows.representation != CONTRAST) | rows.model.isin(named)]
    chosen = scores[["protocol", "direction", "voxels", "metric"]] == [
        view.protocol,
        "encoding",
        "all",
        "r",
    ]
    keys = ["model", "representation", "mapping"]
    r = scores[chosen.all(axis=1)].pivot(index="subject", columns=keys, values="value")
    with figure(stem, 1.1 + 0.32 * len(rows), simulated=scores.simulated.any()) as page:
        axes, jitter = page.subplots(), np.random.default_rng(0).uniform(-0.3, 0.3, len(r))
        for place, row in enumerate(rows.itertuples()):
            if row.representation == CONTRAST:
                first, second = (r[*side[0][:2], side[1]] for side in named[row.model][1:3])
                each, color = first - second, ORANGE
            else:
                each, color = (
                    r[row.model, row.representation, row.mapping],
                    BLUE if row.role == "model" else GREY,
                )
            size, alpha = (4, 0.6) if len(r) < 60 else (2, 0.35)
            axes.plot(each, place + jitter, "o", c=color, ms=size, mew=0, alpha=alpha)
        _intervals(axes, rows, np.arange(len(rows)), "black")
        axes.set_yticks(range(len(rows)), [*map(shortened, rows.name)])
        axes.set_xlabel(f"Mean r over all {view.unit}, on {PROTOCOLS[view.protocol].label}")


def plot_regions(stem: str | Path, view: GroupView) -> None:
    """A panel for each leading feature set or contrast, and for ISC."""
    rows = pd.concat([view.select("r", overall=False), view.select("isc", overall=False)])
    names = [name for name in [*view.leading(), "ISC"] if name in {*rows.name}]
    first = rows[rows.name.isin(names[:1])]
    regions = list(
        (first if len(first) <= MOST_BARS else first.nlargest(MOST_BARS, "value")).region
    )
    n_columns = len(names) if len(names) <= 4 else 3
    height = (0.8 + 0.13 * len(regions)) * (1 + (len(names) > 4)) + 0.5
    with figure(stem, height, simulated=view.rows.simulated.any()) as page:
        if not names:
            explain_empty(page.subplots(), "", "The subjects have no regions.")
            return
        grid = panels(page, len(names), n_columns)
        for place, (axes, name) in enumerate(zip(grid, names, strict=True)):
            own = rows[rows.name == name].set_index("region").reindex(regions)
            for chosen, color in ((own.q <= view.fdr, BLUE), (~(own.q <= view.fdr), GREY)):
                _intervals(axes, own[chosen], np.flatnonzero(chosen), color, len(regions))
            labels = [shortened(region) * (place % n_columns == 0) for region in regions]
            axes.set_yticks(range(len(regions)), labels, size=6.5)
            axes.set_title(shortened(name, 24), size=8)
            axes.locator_params(axis="x", nbins=4)
        some = f", in the {MOST_BARS} best of {len(first):,} regions" * (len(first) > MOST_BARS)
        page.supxlabel(f"Mean r over subjects{some}. Blue has q ≤ {view.fdr:g}.", size=8)


def plot_listeners(stem: str | Path, runs: pd.DataFrame, high_motion: float) -> None:
    """Each run's ISC against its lag and its motion. The worst of those flagged are named."""
    with figure(stem, 2.8, simulated=runs.simulated.any()) as page:
        late, moving = page.subplots(1, 2)
        y = "isc" if runs.isc.notna().any() else None
        for axes, key, label, limits in (
            (late, "lag", "Lag behind the others (s)", [-LATE_SECONDS, LATE_SECONDS]),
            (moving, "motion", "Mean framewise displacement (mm)", [high_motion]),
        ):
            if not len(own := runs.dropna(subset=key)):
                why = (
                    "No run has a clear lag\nagainst the others."
                    if key == "lag"
                    else "No table gives the motion."
                )
                explain_empty(axes, "", why)
                continue
            heights, flagged = (
                own[y] if y else own.index.to_series(),
                own["flags"].str.contains(key),
            )
            axes.scatter(own[key], heights, 9, np.where(flagged, ORANGE, BLUE), lw=0, alpha=0.7)
            for row in own[key][flagged].abs().nlargest(MOST_NAMED).index:
                axes.annotate(
                    own.subject[row],
                    (own[key][row], heights[row]),
                    (3, 2),
                    textcoords="offset points",
                    size=6,
                )
            for limit in limits:
                axes.axvline(limit, c="0.5", ls="--", lw=0.6)
            axes.set(xlabel=label, ylabel="ISC" if y else "Run")


def _intervals(
    axes: Axes, rows: pd.DataFrame, places: np.ndarray, color: str, n_rows: int = 0
) -> None:
    axes.hlines(places, rows.low, rows.high, colors=color, lw=1.4, zorder=3)
    axes.plot(rows.value, places, "D", c=color, ms=3.5, zorder=4)
    axes.axvline(0, c="black", lw=0.5)
    axes.set_ylim((n_rows or len(rows)) - 0.5, -0.5)
