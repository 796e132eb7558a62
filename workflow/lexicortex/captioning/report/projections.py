"""Figure 7: the test images by category, as predicted embeddings and as responses."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from lexicortex.arrays import FloatArray
from lexicortex.reporting.figures import GREY, explain_empty, figure
from lexicortex.reporting.table import number
from lexicortex.storage.hdf5 import open_stored

SPACES = {"fmri": "fMRI", "paper": "DreamCatcher's embeddings", "improved": "Improved embeddings"}
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
STYLES = [(colour, marker) for marker in "o^" for colour in COLOURS]
TSNE_INPUTS = 50


def read_spaces(
    stimuli: pd.DataFrame, responses: Path, predictions: Path
) -> tuple[dict[str, FloatArray], pd.Series]:
    """The test images in each space, and their categories, which may be empty."""
    with open_stored(responses, "image_responses") as file:
        images, spaces = file["test/images"].asstr()[:], {"fmri": file["test/responses"][:]}
    with open_stored(predictions, "caption_predictions") as file:
        spaces |= {system: file[f"embeddings/{system}"][:] for system in ("paper", "improved")}
    return spaces, stimuli.groupby("image").category.first()[images]


def silhouette(values: FloatArray, categories: pd.Series) -> float:
    """By cosine distance in the whole centred space, over the images that have a category."""
    known = (categories != "").to_numpy()
    if not 1 < categories[known].nunique() < known.sum():
        return math.nan
    centred = values - values.mean(axis=0)
    return float(silhouette_score(centred[known], categories[known], metric="cosine"))


def plot_projections(
    stem: Path, spaces: Mapping[str, FloatArray], categories: pd.Series, seed: int, simulated: bool
) -> pd.DataFrame:
    """Draw PCA above t-SNE for each space, and return each one's silhouette score."""
    scores = {name: silhouette(values, categories) for name, values in spaces.items()}
    with figure(stem, 5.6, simulated=simulated) as canvas:
        grid = canvas.subplots(2, len(spaces))
        for (above, below), (name, values) in zip(grid.T, spaces.items(), strict=True):
            if min(values.shape) < 2 or not np.ptp(values, axis=0).any():
                for axes in (above, below):
                    explain_empty(axes, SPACES[name], "The images do not\nspan two dimensions.")
                continue
            reduced = PCA(min(TSNE_INPUTS, *values.shape), random_state=seed).fit_transform(values)
            reduced /= reduced[:, 0].std()
            tsne = TSNE(perplexity=min(30, (len(values) - 1) / 3), random_state=seed)
            _scatter(above, reduced, categories, "PC")
            _scatter(below, tsne.fit_transform(reduced), categories, "t-SNE")
            above.set_title(f"{SPACES[name]}\nsilhouette {number(scores[name], '.3f')}")
        legend = grid[0, 0].get_legend_handles_labels()
        canvas.legend(*legend, loc="outside lower center", ncols=5, markerscale=2)
    table = {"space": list(scores), "silhouette": list(scores.values()), "simulated": simulated}
    return pd.DataFrame(table)


def _scatter(axes: Axes, points: FloatArray, categories: pd.Series, unit: str) -> None:
    largest = categories[categories != ""].value_counts().index[: len(STYLES)]
    size = min(max(4000 / len(points), 4), 16)
    if (rest := ~categories.isin(largest).to_numpy()).any():
        x, y = points[rest, :2].T
        axes.scatter(x, y, s=size, c=GREY, linewidths=0, label="other or none")
    for name, (colour, marker) in zip(largest, STYLES, strict=False):
        x, y = points[(categories == name).to_numpy(), :2].T
        # The space keeps a name that starts with _ in the legend.
        axes.scatter(x, y, s=size, c=colour, marker=marker, linewidths=0, label=f" {name[:24]}")
    axes.set(xticks=[], yticks=[], xlabel=f"{unit} 1", ylabel=f"{unit} 2")
