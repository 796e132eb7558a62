"""Figure 6: captions beside what people wrote, from the best results to the worst."""

import textwrap
from pathlib import Path

import pandas as pd

from lexicortex.captioning.data.stimuli import references
from lexicortex.reporting.figures import BLUE, GREY, ORANGE, figure

PERCENTILES = (95, 80, 60, 40, 20, 5)
COLUMNS = {
    "First reference": (0.17, "black"),
    "DreamCatcher": (0.47, BLUE),
    "Improved": (0.74, ORANGE),
}


def plot_examples(stem: Path, each: pd.DataFrame, stimuli: pd.DataFrame, simulated: bool) -> None:
    """Show the images at set percentiles of the two systems' mean sentence similarity."""
    both = each[each.system.isin(["paper", "improved"])]
    ranked = both.groupby("image").sentence_best.mean().sort_values(kind="stable").index
    said, truth = both.set_index(["image", "system"]).caption, references(stimuli, "test")
    with figure(stem, 0.55 * len(PERCENTILES) + 0.6, simulated=simulated) as canvas:
        axes = canvas.add_subplot(ylim=(len(PERCENTILES) - 0.5, -0.9), xlim=(0, 1))
        axes.set_axis_off()
        for heading, (x, colour) in {"Image": (0, "black"), **COLUMNS}.items():
            axes.text(x, -0.7, heading, color=colour, fontweight="bold", va="center")
        for row, percentile in enumerate(PERCENTILES):
            image = ranked[round(percentile / 100 * (len(ranked) - 1))]
            axes.axhline(row - 0.5, color=GREY, linewidth=0.5)
            label = f"{_wrap(image, 17, 2)}\n{percentile}th percentile"
            axes.text(0, row, label, va="center", color="0.3")
            texts = truth[image][0], said[image, "paper"], said[image, "improved"]
            for text, (x, colour) in zip(texts, COLUMNS.values(), strict=True):
                axes.text(x, row, _wrap(text, 31, 3), va="center", color=colour)


def _wrap(text: str, width: int, lines: int) -> str:
    return textwrap.fill(text, width, max_lines=lines, placeholder=" …")
