"""Score against lag, for each subject."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from lexicortex.evaluation.lags import EXPECTED_LAGS, find_peak
from lexicortex.reporting.figures import BLUE, ORANGE, figure, n_rows, panels


def plot_lags(stem: str | Path, subjects: Mapping[str, pd.DataFrame]) -> None:
    """Draw what `lexicortex.evaluation.lags.lag_scores` gave for each subject."""
    simulated = any(scores.simulated.any() for scores in subjects.values())
    with figure(stem, 0.6 + 1.7 * n_rows(len(subjects), 3), simulated=simulated) as page:
        grid = panels(page, len(subjects), 3)
        for axes, (subject, scores) in zip(grid, subjects.items(), strict=True):
            lag, verdict = find_peak(scores)
            axes.axvspan(*EXPECTED_LAGS, color="0.88", lw=0, label="Expected lag")
            axes.axhline(0, c="black", lw=0.5)
            axes.plot(scores.lag, scores.score, c=ORANGE if verdict == "out of time" else BLUE)
            peak = "no clear peak" if verdict == "unclear" else f"peak at {lag:g} s"
            axes.set_title(f"{subject}: {peak}")
            axes.set(xlabel="Lag behind the word (s)", ylabel="Held-out r")
        page.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center")
