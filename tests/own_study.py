"""A user's study of three simulated stories, checked and fitted through the library."""

import numpy as np
import pandas as pd

from fakes import run_job, smooth
from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.evaluation.scores import mean_scores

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

    def study(self, **changes):
        return Study(self.config | {"dataset": self.dataset} | changes)

    def problems(self):
        """What `lexicortex check` lists."""
        try:
            self.study().check()
        except InputError as error:
            return str(error)
        return ""

    def prepare(self):
        (job,) = self.study().plan().rules()["prepare_responses"]
        job.run()

    def job(self, features=None, protocol="heldout_story", direction="encoding"):
        """``features`` are arrays by story or a control's name, and else the rate."""
        self.prepare()
        chosen = {"controls": features}
        if not isinstance(features, str):
            for story, values in (features or self.rate).items():
                np.save(f"{story}-features.npy", values)
            chosen = {"controls": [], "features": {"mine": "{story}-features.npy"}}
        study = self.study(protocols=protocol, directions=direction, **chosen)
        return study.plan().rules()["fit"][0]

    def fit(self, *arguments, **options):
        return run_job(self.job(*arguments, **options))

    def scores(self, *arguments, **options):
        scores = mean_scores([self.fit(*arguments, **options)], 0.1)
        return scores.set_index(["voxels", "metric"]).value
