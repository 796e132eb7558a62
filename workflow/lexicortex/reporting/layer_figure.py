"""Each layer's score on the training side, which chooses it, and on the test side."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lexicortex.evaluation.fits import Fit
from lexicortex.models.registry import MAPPINGS
from lexicortex.reporting.figures import figure
from lexicortex.reporting.names import feature_name


def plot_layers(stem: str | Path, fits: Iterable[Fit], unit: str) -> None:
    """A row for each feature set, and a line for each subject."""
    rows: dict[str, list[Fit]] = defaultdict(list)
    for fit in fits:
        rows[feature_name(fit.labels["model"], fit.labels["representation"])].append(fit)
    with figure(stem, 0.9 + 1.9 * len(rows), simulated=fit.simulated) as page:
        grid = page.subplots(len(rows), 2, squeeze=False)
        for (choosing, testing), (name, own) in zip(grid, rows.items(), strict=True):
            choosing.set(title=f"{name}: training folds", ylabel="Mean R²")
            testing.set(title="Test side, which plays no part in the choice", ylabel="Mean r")
            for subject in own:
                _draw(choosing, subject, "layer_validation_r2")
                _draw(testing, subject, "layer_r")
        handles, names = choosing.get_legend_handles_labels()
        legend = dict(sorted(zip(names, handles, strict=True), key=lambda own: own[0] == "Chosen"))
        page.legend(legend.values(), legend, loc="outside upper right", ncols=5)
        labels = fit.labels
        method = f"{labels['direction'].capitalize()} with {MAPPINGS[labels['mapping']].label}"
        page.supxlabel(f"{method} and all {unit}, under {labels['protocol']}", size=8, color="0.3")


def _draw(axes: Axes, fit: Fit, key: str) -> None:
    layers, scores = fit.splits[0]["layers"], np.mean([split[key] for split in fit.splits], axis=0)
    axes.plot(layers, scores, ".-", lw=1, label=fit.labels["subject"])
    chosen = np.isin(layers, [split["layer"] for split in fit.splits])
    axes.plot(layers[chosen], scores[chosen], "ko", mfc="none", ms=7, label="Chosen")
    axes.set_xlabel("Layer")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
