"""The BiLSTM's training and validation curves, with the epoch that was kept."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lexicortex.evaluation.fits import Arrays, Fit
from lexicortex.reporting.figures import BLUE, ORANGE, figure
from lexicortex.reporting.names import VOXELS, feature_name


def plot_curves(stem: str | Path, fits: Iterable[Fit]) -> None:
    """One subject's fits: a row for each feature set, and a curve for each split and seed."""
    panels: dict[tuple[str, str], list[Arrays]] = defaultdict(list)
    subject, simulated = "", False
    for fit in fits:
        labels = fit.labels
        subject, simulated = labels["subject"], fit.simulated
        task = labels["direction"].capitalize()
        task += f"\n{VOXELS[labels['voxels']]}" if labels["direction"] == "decoding" else "\n"
        row = feature_name(labels["model"], labels["representation"])
        # A decoder that had no voxels to read has no curves.
        for split in (split for split in fit.splits if "epoch_kept" in split):
            panels[row, f"{labels['protocol']}\n{task}"].append(split)
    rows = list(dict.fromkeys(row for row, _ in panels))
    columns = sorted(dict.fromkeys(c for _, c in panels), key=lambda c: c.split("\n")[0])

    with figure(stem, 1.4 + 0.8 * len(rows), simulated=simulated) as canvas:
        grid = canvas.subplots(len(rows), len(columns), sharex="col", squeeze=False)
        legend: dict[str, Artist] = {}
        for line, row in zip(grid, rows, strict=True):
            line[0].set_ylabel(row.replace(" ", "\n"), fontsize=7)
            for axes, column in zip(line, columns, strict=True):
                legend |= _draw(axes, panels[row, column])
        for top, bottom, column in zip(grid[0], grid[-1], columns, strict=True):
            top.set_title(column, fontsize=7)
            bottom.set_xlabel("Epoch")
        canvas.supylabel(f"{subject}: mean squared error of the z-scored targets", fontsize=8)
        canvas.legend(legend.values(), legend, loc="outside lower center", ncols=3)


def _draw(axes: Axes, splits: Sequence[Arrays]) -> dict[str, Artist]:
    legend: dict[str, Artist] = {}
    for split in splits:
        training, validation = split["training_loss"], split["validation_loss"]
        epochs, kept = range(1, len(training) + 1), int(split["epoch_kept"])
        (legend["Training"],) = axes.plot(epochs, training, c=BLUE, lw=0.8)
        (legend["Validation"],) = axes.plot(epochs, validation, c=ORANGE, lw=0.8)
        (legend["Epoch kept"],) = axes.plot(kept, validation[kept - 1], "ko", ms=2.5, zorder=3)
    axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(3))
    axes.ticklabel_format(useOffset=False)
    axes.tick_params(labelsize=6)
    return legend
