"""Whole systems on a planted signal and on noise, from a user's own array and table."""

import zlib
from dataclasses import replace

import h5py
import numpy as np
import pandas as pd
import pytest

from lexicortex.captioning.captioner import Captioner
from lexicortex.captioning.metrics.differences import beats_controls, paired_differences
from lexicortex.captioning.models.new_responses import caption_new_responses
from lexicortex.captioning.models.systems import train_system
from lexicortex.captioning.models.testing import caption_test_images
from lexicortex.captioning.report.projections import silhouette
from lexicortex.errors import InputError
from lexicortex.settings.captioning import Captioning

SYSTEMS = ("end_to_end", "paper", "improved")
SMALL = {"hidden_size": 24, "dropout": 0, "learning_rate": 0.03, "weight_decay": 0.1}
LOOKS, THINGS = ["red", "old", "big", "wet"], ["dog", "bus", "cake", "bed", "kite"]


def bag_of_words(caption):
    draws = (np.random.default_rng(zlib.crc32(word.encode())) for word in caption.split())
    return sum(rng.standard_normal(12, np.float32) for rng in draws)


def scenes(signal):
    """250 images shown twice over two sessions, and each trial's response."""
    rng = np.random.default_rng(0)
    captions = [f"a {rng.choice(LOOKS)} {rng.choice(THINGS)}" for _ in range(250)]
    shown = rng.permutation(500) % 250
    table = pd.DataFrame({"image": shown, "caption": np.take(captions, shown)})
    table = table.assign(session=np.arange(500) // 250, split=np.where(shown < 50, "test", "train"))
    meaning = np.array([bag_of_words(caption) for caption in table.caption])
    return table, signal * meaning @ rng.standard_normal((12, 30)) + rng.standard_normal((500, 30))


@pytest.fixture
def study(prepare, tmp_path):
    def run(table, responses, epochs=12, **settings):
        table.to_csv(tmp_path / "table.csv", index=False)
        np.save(tmp_path / "trials.npy", responses)
        own = prepare(responses=str(tmp_path / "trials.npy"), captions=str(tmp_path / "table.csv"))
        sides = [
            replace(side, embeddings=np.array([bag_of_words(c) for c in side.captions]))
            for side in own.values()
        ]
        network = SMALL | {"epochs": epochs, "batch_size": 32}
        chosen = Captioning(
            encoder=network | {"layers": 1}, decoder=network, **{"beams": [1, 3], **settings}
        )
        return {system: train_system(system, *sides[:2], chosen, 0)[0] for system in SYSTEMS}, sides

    return run


@pytest.mark.parametrize("signal", [1, 0])
def test_a_planted_signal_beats_both_controls_and_noise_does_not(study, signal):
    models, sides = study(*scenes(signal))
    said, perplexity = caption_test_images(models, *sides, 0)
    truth = dict(zip(sides[2].images, sides[2].captions, strict=True))
    said["sentence_best"] = (said.caption == said.image.map(truth)).astype(float)
    right = said.groupby("system").sentence_best.mean()
    differences = paired_differences(said.assign(subject="S", simulated=True))
    assert [beats_controls(differences, "S", s) for s in SYSTEMS[1:]] == [bool(signal)] * 2
    assert right["ceiling"] > 0.9
    assert right[["constant", "paper_shuffled", "improved_shuffled"]].max() < 0.2
    if signal:
        assert right[["nearest", *SYSTEMS]].min() > 0.9
        assert perplexity["paper"] < 1.3 < 2 < perplexity["paper_shuffled"]
    else:
        # Twenty captions of four tokens each, all as likely.
        assert min(perplexity[system] for system in SYSTEMS) > 0.95 * 20 ** (1 / 4)


@pytest.mark.parametrize("inputs", ["noisy", "out_of_fold", "exact"])
def test_no_test_image_or_caption_reaches_training(study, tmp_path, inputs):
    def saved(table, responses):
        models, _ = study(table, responses, epochs=1, improved={"inputs": inputs})
        for system, model in models.items():
            model.save(tmp_path / f"{system}.h5")
        return [(tmp_path / f"{system}.h5").read_bytes() for system in models]

    table, responses = scenes(1)
    original, test = saved(table, responses), (table.split == "test").to_numpy()
    table.loc[test, "caption"] = "entirely different words"
    responses[test] = responses[test][::-1] * 50 + 7
    assert saved(table, responses) == original
    responses[np.argmin(test)] += 1
    assert not set(saved(table, responses)) & set(original)


def test_saved_models_caption_new_responses(study, tmp_path):
    table, responses = scenes(1)
    models, (*_, test) = study(table, responses, beams=[3])
    models["improved"].search = replace(models["improved"].search, per_word=True, rerank=10.0)
    loaded = {}
    for system, model in models.items():
        model.save(tmp_path / "model.h5")
        loaded[system] = Captioner.load(tmp_path / "model.h5")
        assert loaded[system].caption(test.responses) == model.caption(test.responses)
    assert loaded["improved"].reranker.references == models["improved"].reranker.references

    with h5py.File(path := str(tmp_path / "new.h5"), "w") as file:
        file["data"] = 40 * responses[:100] + 900
    captions = caption_new_responses(path, loaded, as_session=True)
    assert (captions.paper == table.caption[:100]).mean() > 0.9
    with pytest.raises(InputError, match="Expected z-scores"):
        caption_new_responses(path, loaded, as_session=False)
    np.save(tmp_path / "narrow.npy", responses[:, 1:])
    with pytest.raises(InputError, match=r"narrow\.npy.*each of the 30 voxels"):
        caption_new_responses(str(tmp_path / "narrow.npy"), loaded, as_session=True)


def test_the_silhouette_finds_planted_categories_and_no_others():
    rng, categories = np.random.default_rng(0), pd.Series(["a", "b", "c", ""] * 50)
    noise = rng.standard_normal((200, 4))
    assert silhouette(noise + 20 * np.tile(np.eye(4), (50, 1)) + 99, categories) > 0.95
    assert abs(silhouette(noise, categories)) < 0.05
    assert np.isnan(silhouette(noise, categories.str[:0]))
