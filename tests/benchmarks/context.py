"""Hidden states in context, beside a forward pass for each word.

With LEXICORTEX_TEST_DATA, both sides read six real stories and are scored on real responses.
The peer gets every help: only 32 tokens of context, batches, and no layers above the one wanted.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.stats import zscore
from transformers import AutoModel, AutoTokenizer

from fakes import demo_words, lagged
from lexicortex.evaluation.metrics import correlate
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.language_model import LanguageModel
from lexicortex.models import RidgeCV
from lexicortex.stimulus import Timing, read_words
from timing import fastest, report

LAYER, CONTEXT, TIMING = 4, 32, Timing(2, 10)
STORIES = ["adollshouse", "buck", "eyespy", "hangtime", "souls", "undertheinfluence"]


def ours(folder, stories):
    model = LanguageModel(folder)
    return [
        model.in_context(list(words.word), TIMING.positions(words), layers=[LAYER]).values
        for words in stories
    ]


@torch.inference_mode()
def plain(folder, stories):
    model = AutoModel.from_pretrained(folder, n_layer=LAYER, use_cache=False)
    model.ln_f, tokenizer, features = torch.nn.Identity(), AutoTokenizer.from_pretrained(folder), []
    for words in stories:
        tokens = tokenizer([f" {word}" for word in words.word]).input_ids
        ids = np.concatenate([[tokenizer.bos_token_id] * (CONTEXT + 1), *tokens])
        windows = torch.tensor(
            ids[np.cumsum([*map(len, tokens)])[:, None] + np.arange(CONTEXT + 1)]
        )
        windows[:, 0] = tokenizer.bos_token_id
        states = torch.cat([model(batch).last_hidden_state[:, -1] for batch in windows.split(32)])
        features.append(TIMING.resample(words, states.numpy(), TIMING.rows(words).max() + 4))
    return features


def held_out_r(features, mirror):
    """Train on all but the last story, for the components of all three subjects."""
    folder = mirror / "automated-brain-explanations/data/decoding"
    Y = [np.hstack([*map(pd.read_pickle, sorted(folder.glob(f"*/*/{s}.pkl")))]) for s in STORIES]
    X = [lagged(zscore(x[: len(y)]), [1, 2, 3, 4]) for x, y in zip(features, Y, strict=True)]
    ridge = RidgeCV().fit(np.vstack(X[:-1], dtype="f4"), np.vstack(Y[:-1]))
    return correlate(Y[-1], ridge.predict(X[-1])).mean()


if __name__ == "__main__":
    mirror, stories = os.environ.get("LEXICORTEX_TEST_DATA"), [demo_words()]
    if mirror:
        stories = [read_words(f"{mirror}/words/{story}.tsv", lowercase=True) for story in STORIES]
    folder = fetch_checkpoint("distilbert/distilgpt2").folder
    times, features = zip(
        *(fastest(partial(side, folder, stories)) for side in (ours, plain)), strict=True
    )
    r = [f"{held_out_r(own, Path(mirror)):.4f}" for own in features] if mirror else []
    note = f"Held-out r is {' against '.join(r)}." if r else ""
    report(f"States in context, distilgpt2, {sum(map(len, stories)):,} words", *times, 10, note)
