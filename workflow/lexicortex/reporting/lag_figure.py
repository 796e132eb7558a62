"""Score against lag, for each subject."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.artist import Artist

from lexicortex.evaluation.lags import EXPECTED_LAGS, find_peak, story_peaks
from lexicortex.reporting.choices import MOST_DRAWN
from lexicortex.reporting.figures import BLUE, GREY, ORANGE, figure, n_rows, panels

STORY: dict[str, Any] = {"c": GREY, "lw": 0.4, "label": "One story"}
LATE_STORY = {"c": ORANGE, "lw": 0.8, "label": "One story, out of time", "zorder": 3}


def plot_lags(stem: str | Path, subjects: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]]) -> None:
    """Draw what `lexicortex.evaluation.lags.lag_scores` gave for each subject."""
    simulated = any(scores.simulated.any() for scores, _ in subjects.values())
    if len(subjects) > MOST_DRAWN:
        _plot_together(stem, [scores for scores, _ in subjects.values()], simulated)
        return
    with figure(stem, 0.6 + 1.7 * n_rows(len(subjects), 3), simulated=simulated) as page:
        grid = panels(page, len(subjects), 3)
        legend: dict[str, Artist] = {}
        for axes, (subject, (scores, by_story)) in zip(grid, subjects.items(), strict=True):
            lag, verdict = find_peak(scores)
            axes.axvspan(*EXPECTED_LAGS, color="0.88", lw=0, label="Expected lag")
            axes.axhline(0, c="black", lw=0.5)
            peak = "no clear peak" if verdict == "unclear" else f"peak at {lag:g} s"
            stories = story_peaks(by_story)
            for story, own in stories.items() if len(stories) > 1 else ():
                style = LATE_STORY if own.verdict == "out of time" else STORY
                axes.plot("lag", "score", data=by_story[by_story.story == story], **style)
            color = ORANGE if verdict == "out of time" else BLUE
            axes.plot(scores.lag, scores.score, c=color, zorder=4)
            axes.set_title(f"{subject}: {peak}")
            axes.set(xlabel="Lag behind the word (s)", ylabel="Held-out r")
            handles, labels = axes.get_legend_handles_labels()
            legend.update(zip(labels, handles, strict=True))
        page.legend(legend.values(), legend, loc="outside lower center", ncols=3)


def _plot_together(stem: str | Path, subjects: Sequence[pd.DataFrame], simulated: bool) -> None:
    with figure(stem, 2.8, simulated=simulated) as page:
        axes, every = (
            page.subplots(),
            pd.concat([own.set_index("lag").score for own in subjects], axis=1),
        )
        axes.axvspan(*EXPECTED_LAGS, color="0.88", lw=0, label="Expected lag")
        axes.axhline(0, c="black", lw=0.5)
        axes.plot(every, c=GREY, lw=0.3, alpha=0.5)[0].set_label("One subject")
        axes.plot(every.mean(axis=1), c=BLUE, label=f"Mean of {len(subjects):,}")
        axes.set(xlabel="Lag behind the word (s)", ylabel="Held-out r")
        page.legend(loc="outside lower center", ncols=3)
