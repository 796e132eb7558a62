"""What the paper's protocol measures: real words and models, with simulated repeats."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fakes import ROOT, fit_prepared, prepared
from lexicortex.datasets.downloads import read_manifest
from lexicortex.datasets.recordings import open_recording
from lexicortex.datasets.run import Run
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.language_model import LanguageModel
from lexicortex.features.noise import RandomFeatures
from lexicortex.models.bilstm import BiLSTM
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.settings.fitting import Ridge
from lexicortex.stimulus import Timing, read_words

pytestmark = pytest.mark.real
MODELS = {"gpt2": "openai-community/gpt2", "bert": "google-bert/bert-base-uncased"}
STORY = "wheretheressmoke"
N_TRS = 291
FILES = read_manifest(ROOT / "resources/manifests/automated-brain-explanations.tsv")


@pytest.fixture(scope="module")
def features(real_textgrid):
    bins = Timing(2, 10).bin(read_words(real_textgrid, lowercase=True))
    features = {"random": RandomFeatures().at(Run("s", STORY, Timing(2, 10)), N_TRS)}
    for name, model_id in MODELS.items():
        model = LanguageModel(fetch_checkpoint(model_id).folder)
        features |= {
            f"{name} {kind}": model.extract(kind, bins).over(N_TRS) for kind in ("ie", "hs")
        }
    return features


@pytest.fixture(scope="module")
def scores(mirror, features):
    """Mean r on high-EV voxels, for one story's features against the responses to each of 26."""
    scores = {}
    for path, file in FILES.items():
        if "UTS03" in path and len(signal := components(mirror, file)) == N_TRS:
            with tempfile.TemporaryDirectory() as folder:
                prepared(Path(folder), {STORY: repeats(signal)})
                scores[Path(path).stem] = {
                    (protocol, name): score(Path(folder), values, protocol)
                    for protocol in ("repeat_split", "heldout_time")
                    for name, values in features.items()
                }
    table = pd.DataFrame(scores)
    right, wrong = table.pop(STORY), table
    summary = pd.DataFrame({"right": right, "wrong": wrong.mean(axis=1), "sd": wrong.std(axis=1)})
    print(f"{wrong.shape[1]} wrong stories", summary.round(3), sep="\n")
    return summary


def components(mirror, file):
    with open_recording(mirror / file.source / file.path, checksum=file.checksum) as recording:
        return recording.read(slice(None))[0, :N_TRS]


def repeats(components):
    """6,000 voxels, each a mix of real components, with noise in each of ten repeats."""
    rng = np.random.default_rng(0)
    signal = components * np.arange(1, 201) ** -0.75 @ rng.standard_normal((200, 6000))
    share = rng.beta(0.35, 6, 6000)
    noise = rng.standard_normal((10, N_TRS, 6000))
    return np.sqrt(share) * signal / signal.std(axis=0) + np.sqrt(1 - share) * noise


def score(folder, features, protocol):
    ridge = Ridge()
    alphas = ridge.repeat_split_alphas if protocol == "repeat_split" else ridge.alphas
    return mean_r(folder, features, DelayedRidge(ridge.delays, alphas), protocol)


def mean_r(folder, features, mapping, protocol, validation=0):
    protocol = PROTOCOLS[protocol](test_story=STORY, validation=validation)
    splits = fit_prepared(folder, [{STORY: features}], mapping, protocol).splits
    return np.mean([own["r"][own["ev"] > 0.1].mean() for own in splits])


@pytest.mark.parametrize("heard", ["right", "wrong"])
def test_repeat_split_gives_the_order_of_the_paper_even_on_the_wrong_story(scores, heard):
    order = scores[heard]["repeat_split"][["random", "bert hs", "bert ie", "gpt2 hs"]]
    assert order.is_monotonic_decreasing


def test_heldout_time_scores_only_on_the_right_story(scores):
    held_out = scores.loc["heldout_time"]
    assert held_out.right[["gpt2 hs", "bert hs"]].min() > 0.05
    assert abs(held_out.right["random"]) < 0.03
    assert held_out.wrong.abs().max() < 0.015


def test_the_bilstm_scores_alike_on_any_features_unless_the_stimulus_is_new(
    mirror, features, tmp_path
):
    (file,) = (file for path, file in FILES.items() if "UTS03" in path and STORY in path)
    prepared(tmp_path, {STORY: repeats(components(mirror, file))})

    def network(name, protocol, keep):
        return mean_r(tmp_path, features[name], BiLSTM(keep=keep), protocol, validation=0.2)

    names = ("random", "gpt2 ie", "gpt2 hs")
    paper = pd.Series({name: network(name, "repeat_split", "last") for name in names})
    held_out = network("random", "heldout_time", "best")
    print("BiLSTM", paper.round(3), f"random, held out: {held_out:.3f}", sep="\n")
    assert paper.min() > 0.35
    assert paper.max() - paper.min() < 0.05
    assert abs(held_out) < 0.03
