"""What each part of the recommended recipe adds to GPT-2, on outer folds of the training stories.

The test story is never read. Give the results folder of a study of `lebel-pcs` that has the
representation `layer8`, and the path of the words with {story} in it.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from lexicortex.arrays import Rows
from lexicortex.evaluation.fitting import Task
from lexicortex.evaluation.metrics import correlate
from lexicortex.evaluation.protocols import Run, Split
from lexicortex.evaluation.responses import Responses
from lexicortex.features.loading import load_bands
from lexicortex.models.banded_ridge import BandedRidge

STEPS = {
    "The standard recipe": {},
    "components: 256": {"components": 256},
    "drift: 40": {"drift": 20},
    "timing as a band": {"timing": True},
    "shared: 200": {"shared": 200},
}


def outer_splits(lengths):
    stories = sorted(set(lengths) - {"wheretheressmoke"})
    runs = np.repeat(np.arange(len(stories)), [lengths[story] for story in stories])
    for outer in range(5):
        train, test = (np.flatnonzero((runs % 5 == outer) == side) for side in (False, True))
        inner = runs[train] % 5
        folds = [(np.flatnonzero(inner != k), np.flatnonzero(inner == k)) for k in set(inner)]
        yield Split([Run(story) for story in stories], Rows(train, runs), Rows(test, runs), folds)


def score(responses, recipes, timing=False, drift=0, **settings):
    """Mean r for each outer fold, taken within each of its stories."""
    features, widths = load_bands(recipes[: 1 + timing], responses.lengths, drift=drift)
    mapping = partial(BandedRidge, widths, [1, 2, 3, 4], np.logspace(1, 7, 13), 8, **settings)
    task = Task(responses, features, mapping)
    for split in outer_splits(responses.lengths):
        observed, predicted = task.observed(split)[:, :], task.encode(split)["predicted"]
        runs = split.test.runs[split.test.index]
        yield np.mean([correlate(observed[runs == k], predicted[runs == k]) for k in set(runs)])


if __name__ == "__main__":
    results, words = Path(sys.argv[1]), sys.argv[2]
    subjects = [Responses(path) for path in sorted(results.glob("responses/*.h5"))]
    stories = subjects[0].lengths
    stimulus = {
        "words": {story: words.format(story=story) for story in stories},
        "timing": dict.fromkeys(stories, {"tr": 2, "start": 10}),  # noqa: RUF024
    }
    recipes = [{"file": results / "features/gpt2/layer8.h5"}, {"control": "timing", **stimulus}]
    settings, standard = {}, None
    for step, more in STEPS.items():
        settings |= more
        r = np.mean([list(score(own, recipes, **settings)) for own in subjects], axis=0)
        standard = r if standard is None else standard
        gains = ", ".join(f"{gain:+.1%}" for gain in r / standard - 1)
        print(
            f"{step}: {r.mean():.4f}, {r.mean() / standard.mean() - 1:+.1%} ({gains})", flush=True
        )
