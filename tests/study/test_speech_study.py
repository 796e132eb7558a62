"""Simulated responses to the demo's recording, from single layers of a small speech model."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.stats import zscore

from fakes import RECORDING, lagged, save_tiny_speech_model
from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.stimulus.audio import load_audio
from lexicortex.storage.config_file import read_config
from plain_speech import plain_frames

SECONDS, PLANTED = 180, {"early": 0, "middle": 2, "late": 3}


@pytest.fixture(scope="module")
def config(tmp_path_factory, words):
    folder, rng = tmp_path_factory.mktemp("speech"), np.random.default_rng(0)
    soundfile.write(folder / "a.wav", sound := load_audio(RECORDING)[: SECONDS * 16_000], 16_000)
    words.query(f"offset < {SECONDS}").to_csv(folder / "a.csv", index=False)
    model = save_tiny_speech_model("whisper", folder / "whisper-tiny", init_std=0.3)
    layers = np.split(zscore(plain_frames(model, sound, 2)), 4, axis=1)
    signal = [layers[n] @ rng.standard_normal((16, 20)) for n in PLANTED.values()]
    signal = lagged(zscore(np.hstack(signal)), [2])
    np.save(folder / "s.npy", signal + 0.3 * rng.standard_normal(signal.shape))
    dataset = {"subjects": "s", "stories": "a", "tr": 1, "start": 0, "clean": {"detrend": False}}
    dataset |= {"words": "a.csv", "audio": "a.wav", "responses": "s.npy"}
    dataset["target_names"] = [f"{name}{n}" for name in PLANTED for n in range(20)]
    return folder, {
        "name": "speech",
        "dataset": dataset,
        "models": "whisper-tiny",
        "representations": "audio",
        "audio": {"layers": "all", "window": 2, "resampling": "mean"},
        "baselines": "envelope",
        "controls": [],
        "directions": "encoding",
        "ridge": {"delays": 2, "alphas": [1, 10, 100, 1000]},
    }


@pytest.fixture(scope="module")
def study(config):
    return Study(config[1], config[0]).run()


def test_planted_responses_are_traced_to_their_layer(study):
    best = study.voxel_scores("s", "whisper-tiny", metric="best_layer").reshape(3, 20)
    assert (best == np.c_[[*PLANTED.values()]]).mean(axis=1).min() >= 0.8
    depth = pd.read_csv(study.results / "tables/depth.tsv", sep="\t")
    r = depth.groupby([depth.region.str.rstrip("0123456789"), "depth"]).r.mean().unstack()
    assert r.idxmax(axis=1)[[*PLANTED]].tolist() == pytest.approx([0, 2 / 3, 1])
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert "against its relative depth" in page
    assert "The layer that predicts each voxel best" in page
    assert "Of the baselines, envelope has r = " in page


def test_audio_beside_words_is_not_transcribed_and_its_job_takes_a_gpu(study):
    jobs = study.plan().rules()
    assert "transcribe" not in jobs
    assert [job.gpu for job in jobs["extract_features"]] == [True]


def test_features_are_cached_and_checked_by_the_audio_and_not_by_the_words(study, config, tmp_path):
    folder = shutil.copytree(study.folder, tmp_path / "copy")
    (cached,) = (folder / "resources/features").glob("*.h5")
    made, other = cached.stat().st_mtime_ns, config[1] | {"name": "other"}
    (folder / "a.csv").write_text((folder / "a.csv").read_text().replace("ferry", "boat"))
    Study(other, folder).run("features")
    assert [own.stat().st_mtime_ns for own in cached.parent.glob("*.h5")] == [made]
    imported = Study(other | {"features_from": "results/speech"}, folder)
    imported.check_headers()
    sound = soundfile.read(folder / "a.wav")[0]
    soundfile.write(folder / "a.wav", sound / 2, 16_000)
    with pytest.raises(InputError, match="was made from other words, audio or settings"):
        imported.check_headers()
    soundfile.write(folder / "a.wav", sound[: 100 * 16_000], 16_000)
    with pytest.raises(InputError, match=r"a\.wav lasts 100 s, and the words in a\.csv end at 1"):
        Study(other, folder).check_headers()


def test_each_model_gets_the_representations_that_suit_it(config, tiny_model, tmp_path):
    hubert = {"id": save_tiny_speech_model("hubert", tmp_path / "hubert"), "layers": 2}
    changes = {"models": [tiny_model, hubert], "representations": ["surprisal", "audio"]}
    changes |= {"name": "mixed", "in_context": {"context": {}}, "controls": "untrained"}
    changes["contrasts"] = {"text": [["tiny/surprisal", "hubert/audio"], "hubert/audio"]}
    study = Study(config[1] | changes, config[0])
    study.check()
    scores = study.run("scores", "save_config").scores().query("metric == 'r'")
    kinds = ["tiny/surprisal", "tiny/context", "hubert/audio"]
    kinds += [own.replace("/", "-untrained/") for own in kinds]
    kinds += ["envelope/baseline", "tiny-surprisal+hubert-audio/joint"]
    assert sorted(scores.model + "/" + scores.representation) == sorted(kinds)
    assert scores.value.notna().all()
    assert (
        Study(read_config(study.results / "config.yaml"), config[0]).scores().shape
        == study.scores().shape
    )
