"""Figures 1 and 2: how reliable each subject's voxels are."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from lexicortex.evaluation.responses import Responses
from lexicortex.reporting.figures import (
    BLUE,
    GREY,
    NO_REPEATS,
    ORANGE,
    explain_empty,
    figure,
    n_rows,
    panels,
    plain_ticks,
)
from lexicortex.reporting.parcels import shortened


def plot_repeats(
    stem: str | Path,
    subjects: Mapping[str, Responses],
    tr: float,
    names: Mapping[str, Sequence[str]],
) -> None:
    """Figure 1: every repeat of each subject's voxels with the highest and the lowest EV."""
    simulated = any(responses.simulated for responses in subjects.values())
    with figure(stem, 0.6 + 1.5 * len(subjects), simulated=simulated) as canvas:
        grid = canvas.subplots(len(subjects), 2, sharey="row", squeeze=False)
        legend = {}
        for row, (subject, responses) in zip(grid, subjects.items(), strict=True):
            story = responses.test_story
            for side, (axes, kind) in enumerate(zip(row, ("highest", "lowest"), strict=True)):
                if responses.n_repeats[story] < 2:
                    explain_empty(axes, f"{subject}, {kind} EV", NO_REPEATS)
                    continue
                voxel = responses.statistic(story, "example_voxels")[side]
                repeats = responses.statistic(story, "examples")[side]
                times = tr * np.arange(repeats.shape[1])
                legend["Single repeats"] = axes.plot(times, repeats.T, c=GREY, lw=0.4, alpha=0.6)[0]
                legend["Mean"] = axes.plot(times, repeats.mean(axis=0), c=BLUE, lw=1)[0]
                ev = responses.statistic(story, "ev")[voxel]
                title = f"{subject}, {kind} EV: voxel {voxel}, EV = {ev:.2f}"
                if names:
                    title = f"{subject}, {kind} EV: {ev:.2f}\n{shortened(names[subject][voxel])}"
                axes.set_title(title)
                axes.set(xlabel="Time in the scan (s)", xlim=(0, times[-1]))
            row[0].set_ylabel("Response")
        if legend:
            canvas.legend(legend.values(), legend, loc="outside lower center", ncols=2)


def plot_ev(
    stem: str | Path, subjects: Mapping[str, Responses], threshold: float, unit: str
) -> None:
    """Figure 2: the distribution of EV over each subject's voxels, by both estimators."""
    simulated = any(responses.simulated for responses in subjects.values())
    with figure(stem, 0.6 + 2 * n_rows(len(subjects), 3), simulated=simulated) as canvas:
        drawn: list[Axes] = []
        grid = panels(canvas, len(subjects), 3)
        for axes, (subject, responses) in zip(grid, subjects.items(), strict=True):
            if responses.n_repeats[story := responses.test_story] < 2:
                explain_empty(axes, subject, NO_REPEATS)
                continue
            valid = responses.valid(story)
            ev, ratio = (responses.statistic(story, n)[valid] for n in ("ev", "variance_ratio"))
            bins = (np.arange(min(math.floor(ratio.min() * 50), 0), 51) / 50).tolist()
            axes.hist(
                ev, bins, color=BLUE, label=f"Squared split-half correlation (selects {unit})"
            )
            axes.hist(ratio, bins, histtype="step", color=ORANGE, label="Variance ratio")
            axes.axvline(threshold, color="black", ls="--", lw=0.8, label=f"EV = {threshold:g}")
            axes.set_title(f"{subject}: {(ev > threshold).sum():,} high-EV {unit}")
            axes.set(xlabel="Explainable variance (EV)", ylabel=unit.capitalize(), yscale="log")
            if drawn:
                axes.sharey(drawn[0])
            plain_ticks(axes.yaxis)
            drawn.append(axes)
        if drawn:
            drawn[0].autoscale(axis="y")
            canvas.legend(
                *drawn[0].get_legend_handles_labels(), loc="outside lower center", ncols=3
            )
