"""A search over the BiLSTM's settings, beside ridge, on an outer fold of the training stories.

The test story is never read. Give the results folder of a study of `lebel-pcs`, and a subject.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from lexicortex.datasets.run import Run
from lexicortex.evaluation.fitting import Task
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.running import load_bands
from lexicortex.features.extracted import Extracted
from lexicortex.models.bilstm import BiLSTM
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.stimulus import Timing
from recipe import outer_splits

N_TRIALS = 12
SPACE = {
    "hidden_size": [32, 64, 128],
    "layers": [1, 2],
    "head_size": [64, 256],
    "dropout": [0.1, 0.3, 0.5],
    "learning_rate": [1e-3, 3e-3],
    "weight_decay": [1, 3, 10, 30],
    "components": [None, 64, 256],
}
FIXED = {"epochs": 40, "window": 16}
"""The patience stays the paper's. With less, many networks stop before they have begun to learn."""


def score(responses, features, direction, mapping):
    split = next(outer_splits(responses.lengths))
    task = Task(responses, features, partial(mapping.for_fit, []))
    return np.nanmean((task.encode if direction == "encoding" else task.decode)(split)["r"])


def main(results, subject):
    responses, rng = Responses(results / f"responses/{subject}.h5"), np.random.default_rng(0)
    runs = [Run("", story, Timing(2, 10)) for story in responses.lengths]
    features, _ = load_bands([Extracted(results / "features/gpt2/hs.h5")], runs, responses.lengths)
    trials = [
        {key: own[rng.integers(len(own))] for key, own in SPACE.items()} for _ in range(N_TRIALS)
    ]
    for direction, sign in {"encoding": 1, "decoding": -1}.items():
        ridge = DelayedRidge([sign * delay for delay in (1, 2, 3, 4)])
        of = partial(score, responses, features, direction)
        print(
            f"{direction}: ridge {of(ridge):.4f}, the paper's BiLSTM {of(BiLSTM()):.4f}",
            flush=True,
        )
        found = []
        for settings in trials:
            found.append(of(BiLSTM(**settings, **FIXED)))
            print(f"  {found[-1]:.4f} {settings}", flush=True)
        best = trials[np.argmax(found)]
        print(f"  The best, from ridge: {of(BiLSTM(**best, **FIXED, start=ridge)):.4f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
