"""A simulated study that runs every stage but Whisper in a minute."""

import numpy as np
import pandas as pd

from fakes import demo_words
from lexicortex.datasets.simulation import language_sources
from lexicortex.evaluation.scores import read_scores
from lexicortex.stimulus import Timing


def write_small_study(folder, model):
    """Write one story and the repeats of subjects A and B, and give a config for A."""
    words, rng = demo_words().query("offset < 240"), np.random.default_rng(0)
    words.to_csv(folder / "story.csv", index=False)
    sources = language_sources(words, Timing(2, 0), 120)
    for subject in "AB":
        signal = sources @ rng.standard_normal((sources.shape[1], 20)) * np.linspace(0, 0.6, 20)
        np.save(folder / f"{subject}.npy", signal + rng.standard_normal((4, *signal.shape)))
    dataset = {"subjects": ["A"], "stories": ["story"], "tr": 2, "start": 0}
    return {
        "name": "small",
        "dataset": dataset | {"words": "{story}.csv", "responses": "{subject}.npy"},
        "models": [str(model)],
        "representations": ["hs"],
        "controls": [],
        "mappings": ["ridge", "bilstm"],
        "bilstm": {"hidden_size": 4, "head_size": 4, "epochs": 2},
    }


def assert_same_scores(first, second, tolerance=0):
    """Compare the ``scores.tsv`` of two folders of results."""
    tables = [read_scores(folder / "scores.tsv") for folder in (first, second)]
    assert tables[0].value.notna().any()
    pd.testing.assert_frame_equal(*tables, rtol=0, atol=tolerance)
