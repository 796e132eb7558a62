"""What each part of the recommended recipe adds to GPT-2, on outer folds of the training stories.

The test story is never read. Give the results folder of a study of `lebel-pcs` that has the
representation `layer8`, and the path of the words with {story} in it.
"""

import sys
from pathlib import Path

import numpy as np

from lexicortex.arrays import Rows
from lexicortex.datasets.run import Run
from lexicortex.evaluation.metrics import correlate
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.running import load_bands, without_running_mean
from lexicortex.evaluation.scaling import Scaled
from lexicortex.features.extracted import Extracted
from lexicortex.features.speech_timing import SpeechTiming
from lexicortex.models.banded_ridge import BandedRidge
from lexicortex.protocols.protocol import Average, Split
from lexicortex.stimulus import Timing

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
        yield Split(
            [Average(story) for story in stories], Rows(train, runs), Rows(test, runs), folds
        )


def score(responses, bands, timing=False, drift=0, **settings):
    """Mean r for each outer fold, taken within each of its stories."""
    every = [Run("", story, Timing(2, 10)) for story in responses.lengths]
    features, widths = load_bands(bands[: 1 + timing], every, responses.lengths)
    features = {story: without_running_mean(own, drift) for story, own in features.items()}
    for split in outer_splits(responses.lengths):
        train, test = split.train.index, split.test.index
        X = Scaled([features[own.story] for own in split.runs], train, True, test)
        Y = Scaled([responses.series(own.story) for own in split.runs], train, True)
        mapping = BandedRidge(widths, n_weightings=8, **settings)
        mapping.fit(X, Y.only(train), split.train, split.folds)
        observed, predicted = Y.only(test)[:, :], mapping.predict(X, split.test)
        runs = split.test.runs[split.test.index]
        yield np.mean([correlate(observed[runs == k], predicted[runs == k]) for k in set(runs)])


if __name__ == "__main__":
    results, words = Path(sys.argv[1]), sys.argv[2]
    subjects = [Responses(path) for path in sorted(results.glob("responses/*.h5"))]
    timing = SpeechTiming({story: words.format(story=story) for story in subjects[0].lengths})
    bands = [Extracted(results / "features/gpt2/layer8.h5"), timing]
    settings, standard = {}, None
    for step, more in STEPS.items():
        settings |= more
        r = np.mean([list(score(own, bands, **settings)) for own in subjects], axis=0)
        standard = r if standard is None else standard
        gains = ", ".join(f"{gain:+.1%}" for gain in r / standard - 1)
        print(
            f"{step}: {r.mean():.4f}, {r.mean() / standard.mean() - 1:+.1%} ({gains})", flush=True
        )
