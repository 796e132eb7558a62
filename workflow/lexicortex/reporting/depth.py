"""Held-out scores against a layer's relative depth, and the map of each voxel's best layer."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from lexicortex.anatomy.canvas import Canvas
from lexicortex.evaluation.fits import Fit
from lexicortex.evaluation.scores import voxel_scores
from lexicortex.evaluation.sweeps import OVERALL
from lexicortex.models.registry import MAPPINGS
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.brains import Scale, draw_brain
from lexicortex.reporting.figures import BLUE, PALETTE, explain_empty, figure, n_rows, panels
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.parcels import shortened
from lexicortex.reporting.table import MISSING, SIMULATED, Table, number

MOST_REGIONS, N_COLUMNS = 8, 3
DEPTH = "Relative depth"
SET = ["model", "representation"]


def depth_table(scores: pd.DataFrame, unit: str) -> Table:
    """Means over subjects and all columns. The data have each subject and region."""
    means = scores[scores.region == OVERALL].groupby([*SET, "layer"], sort=False)
    means = means[["depth", "r", "best_share"]].mean().reset_index()
    groups = [
        [
            [
                "" if place else feature_name(*features),
                str(row.layer),
                f"{row.depth:.2f}",
                number(row.r, ".3f"),
                MISSING if np.isnan(row.best_share) else f"{row.best_share:.0%}",
            ]
            for place, row in enumerate(own.itertuples())
        ]
        for features, own in means.groupby(SET, sort=False)
    ]
    caption = (
        f"{SIMULATED} "
        * bool(scores.simulated.any())
        + f"Each layer's mean r over {unit} and subjects, and the share of {unit} for which it is "
        f"best on the training folds. {_method(scores)}."
    )
    return Table(caption, ["Features", "Layer", DEPTH, "r", "Best for"], groups, scores)


def plot_depth(stem: str | Path, scores: pd.DataFrame, unit: str) -> None:
    """A line for each model, overall and in the regions that are predicted best."""
    level = scores[scores.region != OVERALL].groupby("region", sort=False).r.mean().dropna()
    regions = [OVERALL, *level.nlargest(MOST_REGIONS).index]
    height = 1.1 + (1.7 * n_rows(len(regions), N_COLUMNS) if len(level) else 2.4)
    with figure(stem, height, simulated=scores.simulated.any()) as page:
        grid = panels(page, len(regions), N_COLUMNS)
        for place, (axes, region) in enumerate(zip(grid, regions, strict=True)):
            lines = scores[scores.region == region].groupby(SET, sort=False)
            for (features, own), color, mark in zip(lines, cycle(PALETTE), cycle("os^Dv")):
                r = own.groupby("depth").r.mean()
                axes.plot(r, f"{mark}-", c=color, lw=1, ms=3, label=feature_name(*features))
            axes.set_title(f"All {unit}" if region == OVERALL else shortened(region))
            axes.set(xlim=(-0.04, 1.04), xticks=[0, 0.25, 0.5, 0.75, 1])
            axes.set_xlabel(DEPTH if place >= len(regions) - N_COLUMNS else "")
            axes.set_ylabel("" if place % N_COLUMNS else "Mean r")
        page.legend(*grid[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
        some = f"; the best {MOST_REGIONS} of {len(level)} regions" * (len(level) > MOST_REGIONS)
        page.supxlabel(_method(scores) + some, size=8, color="0.3")


def plot_best_layers(
    stem: str | Path,
    cells: Sequence[tuple[Sequence[Fit], int]],
    canvases: Mapping[str, Canvas | None],
    fdr: float,
    unit: str,
) -> None:
    """A row for each cell, with its model's depth. A voxel of noise has a best layer too, so
    only those that are predicted above chance are shown.
    """
    has_brains, first = any(canvases.values()), cells[0][0][0]
    scale = Scale(f"{DEPTH} of the best layer", ScalarMappable(Normalize(0, 1), "viridis"), [])
    height = 1.1 + (2.2 * len(cells) if has_brains else 1.6 * n_rows(len(cells), N_COLUMNS))
    with figure(stem, height, simulated=first.simulated) as page:
        if has_brains:
            grid = page.subplots(len(cells), 2, width_ratios=[3, 1], squeeze=False)
            scale.add_bar(page, list(grid[:, 0]), extend=False)
        counted = list(grid[:, 1]) if has_brains else panels(page, len(cells), N_COLUMNS)
        for row, (fits, depth) in enumerate(cells):
            labels, scores = fits[0].labels, voxel_scores(fits)
            is_predicted = scores["q"] <= fdr if "q" in scores else scores["r"] > 0
            best = np.where(is_predicted, scores["best_layer"], np.nan)
            title = f"{labels['subject']}, {feature_name(*(labels[key] for key in SET))}"
            if canvas := canvases.get(labels["subject"]):
                draw_brain(grid[row, 0], canvas, best / depth, scale)
                grid[row, 0].set_title(title)
            elif has_brains:
                explain_empty(grid[row, 0], title, "No mask or surfaces.")
            _count(counted[row], fits[0].splits[0]["layers"], best, "" if has_brains else title)
            counted[row].set_ylabel(unit.capitalize())
        shown = f"q ≤ {fdr:g}" if "q" in scores else "a held-out r above 0"
        page.supxlabel(
            f"Chosen on the training folds, for {unit} with {shown}", size=8, color="0.3"
        )


def _count(axes: Axes, layers: np.ndarray, best: np.ndarray, title: str) -> None:
    if np.isnan(best).all():
        explain_empty(axes, title, "None to show.")
        return
    axes.bar(layers, (best == layers[:, None]).sum(axis=1), color=BLUE)
    axes.locator_params(integer=True)
    axes.set(title=title, xlabel="Best layer")


def _method(scores: pd.DataFrame) -> str:
    mapping, protocol = MAPPINGS[scores.mapping.iloc[0]], PROTOCOLS[scores.protocol.iloc[0]]
    return f"Encoding with {mapping.label}, {protocol.describe()}"
