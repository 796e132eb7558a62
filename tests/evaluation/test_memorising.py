"""What the paper's protocol measures: real words and models, with simulated repeats."""

import numpy as np
import pytest

from fakes import ROOT, prepared
from lexicortex.datasets.downloads import read_manifest
from lexicortex.datasets.recordings import open_recording
from lexicortex.evaluation.fitting import Task
from lexicortex.evaluation.protocols import PROTOCOLS, Design
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.controls import random_features
from lexicortex.features.language_model import LanguageModel
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.settings.study import Ridge
from lexicortex.stimulus import Timing, read_words

MODELS = {"gpt2": "openai-community/gpt2", "bert": "google-bert/bert-base-uncased"}
HEARD = {"right": "test/wheretheressmoke", "wrong": "train/souls"}


@pytest.fixture(scope="module")
def scores(mirror, real_textgrid, tmp_path_factory):
    """Mean r on high-EV voxels, by the story that the responses are to, protocol and features."""
    bins = Timing(2, 10).bin(read_words(real_textgrid, lowercase=True))
    features = {"random": random_features("story", 291)}
    for name, model_id in MODELS.items():
        model = LanguageModel(fetch_checkpoint(model_id).folder)
        features |= {f"{name} {kind}": model.extract(kind, bins).over(291) for kind in ("ie", "hs")}

    scores = {}
    for heard, story in HEARD.items():
        responses = prepared(tmp_path_factory.mktemp(heard), {"story": repeats(mirror, story)})
        for protocol in ("repeat_split", "heldout_time"):
            splits = PROTOCOLS[protocol](responses.lengths, Design("story"))
            for name, values in features.items():
                scores[heard, protocol, name] = score(responses, values, splits, protocol)
    print(*(f"{key}: {r:.3f}" for key, r in scores.items()), sep="\n")
    return scores


def repeats(mirror, story):
    """6,000 voxels, each a mix of UTS03's real components, with noise in each of ten repeats."""
    manifest = read_manifest(ROOT / "resources/manifests/automated-brain-explanations.tsv")
    file = manifest[f"data/decoding/UTS03/{story}.pkl"]
    with open_recording(mirror / file.source / file.path, file.checksum) as recording:
        components = recording.read(slice(None))[0, :291]
    rng = np.random.default_rng(0)
    signal = components * np.arange(1, 201) ** -0.75 @ rng.standard_normal((200, 6000))
    share = rng.beta(0.35, 6, 6000)
    noise = rng.standard_normal((10, 291, 6000))
    return np.sqrt(share) * signal / signal.std(axis=0) + np.sqrt(1 - share) * noise


def score(responses, features, splits, protocol):
    paper, ridge = protocol == "repeat_split", Ridge()
    alphas = ridge.repeat_split_alphas if paper else ridge.alphas
    task = Task(responses, {"story": features}, lambda: DelayedRidge(ridge.delays, alphas), not paper)
    return np.mean([fit["r"][fit["ev"] > 0.1].mean() for fit in map(task.encode, splits)])


@pytest.mark.parametrize("heard", HEARD)
def test_repeat_split_gives_the_order_of_the_paper_even_on_the_wrong_story(scores, heard):
    order = [scores[heard, "repeat_split", f] for f in ("random", "bert hs", "bert ie", "gpt2 hs")]
    assert order == sorted(order, reverse=True)


def test_heldout_time_scores_only_on_the_right_story(scores):
    assert min(scores["right", "heldout_time", f"{model} hs"] for model in MODELS) > 0.05
    assert abs(scores["right", "heldout_time", "random"]) < 0.03
    assert max(abs(r) for key, r in scores.items() if key[:2] == ("wrong", "heldout_time")) < 0.03
