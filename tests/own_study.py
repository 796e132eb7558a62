"""A user's study of three simulated stories, checked and fitted through the library."""

import numpy as np
import pandas as pd

from fakes import ROOT, smooth
from lexicortex.datasets.sources import Sources
from lexicortex.evaluation.fits import LABELS, read_fit
from lexicortex.evaluation.preparation import prepare_responses
from lexicortex.evaluation.running import run_fit
from lexicortex.evaluation.scores import mean_scores
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.settings import parse_study
from lexicortex.starting.survey import survey

N_TRS, STORIES = 240, ("first", "second", "last")


class OwnStudy:
    """In the current folder. Each voxel is ``signal`` plus as much noise, so r can reach 0.71.

    ``rate`` is the number of words in each TR, z-scored, and the signal follows it by two TRs.
    """

    def __init__(self, seed=0):
        self.rng, self.rate, self.signal = np.random.default_rng(seed), {}, {}
        self.dataset = {"subjects": "s", "stories": STORIES, "tr": 2, "start": 0}
        self.dataset |= {"words": "{story}.csv", "responses": "{story}.npy"}
        self.config = {"name": "own", "models": []}
        for story in STORIES:
            counts = self.rng.integers(2, 7, N_TRS)
            onsets = np.hstack([2 * t + np.arange(1, n + 1) / 4 for t, n in enumerate(counts)])
            words = {"word": self.rng.choice(list("abcdefghij"), len(onsets)), "onset": onsets}
            pd.DataFrame(words | {"offset": onsets + 0.1}).to_csv(f"{story}.csv", index=False)
            self.rate[story] = ((counts - counts.mean()) / counts.std())[:, None]
            self.signal[story] = np.vstack([np.zeros((2, 1)), self.rate[story][:-2]])
            np.save(story, self.signal[story] + self.noise())

    def noise(self, n_voxels=40, memory=0):
        return smooth(self.rng, N_TRS, n_voxels, memory=memory)

    @property
    def study(self):
        return parse_study(self.config | {"dataset": self.dataset})

    def problems(self):
        """What `lexicortex check` lists."""
        return "\n".join(survey(self.study, ROOT / "resources")[1])

    def prepare(self):
        prepare_responses("s.h5", Sources(self.study, ROOT / "resources").scans["s"])

    def fit(self, features=None, protocol="heldout_story", direction="encoding"):
        """``features`` are arrays by story or a control's name, and else the rate."""
        self.prepare()
        recipe = {"control": features}
        if not isinstance(features, str):
            paths = {story: f"{story}-features.npy" for story in STORIES}
            for story, values in (features or self.rate).items():
                np.save(paths[story], values)
            recipe = {"arrays": paths, "skip": dict.fromkeys(STORIES, 0)}
        delays = [delay if direction == "encoding" else -delay for delay in range(1, 5)]
        run_fit(
            "fit.h5",
            "s.h5",
            dict.fromkeys(LABELS, "all") | {"direction": direction, "protocol": protocol},
            lambda _: DelayedRidge(delays, self.study.ridge.alphas),
            features=[recipe],
            design=self.study.design("s", protocol, "ridge"),
            standardize=True,
            **self.study.testing(protocol, direction),
        )
        return read_fit("fit.h5")

    def scores(self, *arguments, **options):
        scores = mean_scores([self.fit(*arguments, **options)], 0.1)
        return scores.set_index(["voxels", "metric"]).value
