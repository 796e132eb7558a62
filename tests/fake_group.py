"""Simulated groups: a response that all share, each subject's own noise, and perhaps an effect."""

import numpy as np
import pandas as pd

from fakes import lagged, smooth
from lexicortex import Study

TR = 2.0


def write_words(path, rng, n_trs):
    """Give the number of words in each TR, z-scored."""
    counts = rng.integers(2, 7, n_trs)
    onsets = np.hstack([TR * t + np.arange(1, n + 1) / 4 for t, n in enumerate(counts)])
    words = {"word": rng.choice(list("abcdefghij"), len(onsets)), "onset": onsets}
    pd.DataFrame(words | {"offset": onsets + 0.1}).to_csv(path, index=False)
    return ((counts - counts.mean()) / counts.std())[:, None]


def write_group(
    folder,
    seed=0,
    n_subjects=12,
    stories=("tale",),
    n_trs=240,
    n_parcels=6,
    *,
    n_features=5,
    memory=0.5,
    noise_memory=None,
    shared=0.7,
    effect=0.0,
    spread=0.0,
    cut=0,
):
    """Write the files and give the config. The noise has a standard deviation of 1.

    The shared response has one of ``shared``, and is unrelated to the features. Their part has
    one of ``effect``, give or take ``spread`` by subject. Each run lacks up to ``cut`` TRs at
    either end.
    """
    rng, runs = np.random.default_rng(seed), []
    folder.mkdir(parents=True, exist_ok=True)
    weights = rng.standard_normal((n_features, n_parcels))
    weights /= np.linalg.norm(weights, axis=0)
    sizes = effect + spread * rng.standard_normal(n_subjects)
    for story in stories:
        write_words(folder / f"{story}.csv", rng, n_trs)
        np.save(folder / f"{story}.npy", features := smooth(rng, n_trs, n_features, memory=memory))
        common = shared * smooth(rng, n_trs, n_parcels, memory=memory)
        for n, size in enumerate(sizes, start=1):
            run = common + size * lagged(features, [2]) @ weights
            run += smooth(
                rng, n_trs, n_parcels, memory=memory if noise_memory is None else noise_memory
            )
            first, last = rng.integers(0, cut + 1, 2)
            np.save(folder / f"s{n}-{story}.npy", run[first : n_trs - last].astype(np.float32))
            runs.append((f"s{n}", story, first * TR))
    pd.DataFrame(runs, columns=["subject", "story", "start"]).to_csv(
        folder / "runs.csv", index=False
    )
    dataset = {"subjects": "all", "stories": list(stories), "tr": TR, "runs": "runs.csv"}
    dataset |= {"words": "{story}.csv", "responses": "{subject}-{story}.npy"}
    dataset |= {"target_names": [f"area {n}" for n in range(n_parcels)]}
    config = {"name": "group", "dataset": dataset, "models": [], "controls": []}
    return config | {"features": {"own": "{story}.npy"}, "directions": "encoding"}


def group_rows(folder, config, metric="r"):
    """Of the own features or of ISC, by region."""
    table = Study(config, folder).run("group_scores").group()
    return table[(table.metric == metric) & table.model.isin(["own", ""])].set_index("region")
