"""Simulated responses to stories of few words, decoded with a tiny language model."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from fakes import lagged, save_tiny_model
from lexicortex import Study
from lexicortex.cli import main
from lexicortex.errors import InputError
from lexicortex.evaluation.responses import Responses
from lexicortex.features.language_model import LanguageModel
from lexicortex.protocols.protocol import time_blocks
from lexicortex.reporting.text import read_text_scores
from lexicortex.stimulus import Timing
from lexicortex.stimulus.timing import midpoints, resample
from lexicortex.text.decoder import TextDecoder
from lexicortex.text.fitting import Story, fit_evidence
from lexicortex.text.reading import check_branches
from lexicortex.text.scoring import Timed, score_text
from lexicortex.text.search import Search
from plain_reading import PlainReading

N_TRS, STORIES, SEARCH = 90, ["a", "b", "c", "d", "test"], Search(beam=3)


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model, words):
    folder, rng = tmp_path_factory.mktemp("text"), np.random.default_rng(0)
    vocabulary = np.array([*words.word.unique()[:59], "didn't"])
    weights = rng.standard_normal((len(vocabulary), 60)) + 0.5 * rng.standard_normal(60)
    for story in STORIES:
        onsets = np.hstack(
            [2 * t + np.arange(n) / 2 for t, n in enumerate(rng.integers(4, size=N_TRS))]
        )
        said = rng.integers(len(vocabulary), size=len(onsets))
        table = pd.DataFrame({"word": vocabulary[said], "onset": onsets, "offset": onsets + 0.4})
        table.to_csv(folder / f"{story}.csv", index=False)
        signal = zscore(lagged(Timing(2, 0).resample(table, weights[said], N_TRS), [2]))
        np.save(folder / story, 500 + signal + 0.3 * rng.standard_normal(signal.shape))
    dataset = {"subjects": "s", "stories": STORIES, "tr": 2, "start": 0}
    config = {
        "name": "text",
        "dataset": dataset | {"words": "{story}.csv", "responses": "{story}.npy"},
        "models": shutil.copytree(tiny_model, folder / "tiny").name,
        "representations": [],
        "in_context": {"context": {"context": 16, "layers": [0, 1], "combine": "stack"}},
        "controls": [],
        "directions": "encoding",
        "text": {"beam": 3, "nulls": 19, "scorer": "tiny", "timing": ["predicted", True]},
    }
    (folder / "study.yaml").write_text(repr(config))
    return Study.from_file(folder / "study.yaml", folder).run()


@pytest.fixture
def decoder(study, monkeypatch):
    monkeypatch.chdir(study.folder)
    return TextDecoder.read(study.results / "text_decoders/s.h5")


def scan_of(study, story):
    return Responses(study.results / "responses/s.h5").series(story)[:, :]


def test_planted_text_is_decoded_above_its_null(study):
    scores = read_text_scores(study.results / "text_scores.tsv")
    value = scores.set_index(["metric", "timing", "system"]).value
    assert len(value) == 5 * 2 * 2
    for timing in ("predicted", "true"):
        assert value["bleu1", timing, "decoder"] > value["bleu1", timing, "null"] + 0.1
        assert value["wer", timing, "decoder"] < value["wer", timing, "null"]
        assert value["rank_accuracy", timing, "null"] == pytest.approx(0.5, abs=0.1)
    assert (scores.query("metric == 'bleu1'").p.dropna() == 0.05).all()
    true, decoded = pd.read_csv(study.folder / "test.csv"), study.results / "text/s/test.tsv"
    counts = [
        np.bincount((own.onset // 2).astype(int), minlength=N_TRS)
        for own in (true, pd.read_csv(decoded, sep="\t"))
    ]
    assert np.corrcoef(counts)[0, 1] > 0.6
    page = (study.results / "report.html").read_text(encoding="utf-8")
    for text in ("the gist at best", "hours of training data", "True (given)", "s, worst ("):
        assert text in page


@pytest.mark.parametrize("wrong", ["noise", "other stories"])
def test_wrong_scans_do_not_beat_their_nulls(study, decoder, wrong):
    noise, true = np.random.default_rng(0).standard_normal((4, N_TRS, 60)), pd.read_csv("test.csv")
    times, each = midpoints(true), []
    for scan in noise if wrong == "noise" else [scan_of(study, own) for own in STORIES[:-1]]:
        text = decoder.decode(scan, SEARCH, times=times)
        both = Timed.of(list(true.word), times), Timed.of(list(text.word), text.onset)
        each.append(score_text(*both, (0, 2 * N_TRS), None, 19))
    means = pd.concat(each).groupby(["system", "metric"])[["value", "p"]].mean()
    assert (means.value["decoder"] - means.value["null"]).abs().max() < 0.03
    assert means.p["decoder"].min() > 0.15


def test_a_plain_decoder_gives_the_same_text(study, decoder):
    scan = scan_of(study, "test")[:30]
    plain = decoder.decode(scan, SEARCH, reading=PlainReading(decoder))
    assert len(plain) > 3 * 13
    pd.testing.assert_frame_equal(decoder.decode(scan, SEARCH), plain)


def test_the_touched_trs_give_the_likelihood_of_the_whole_scan(decoder):
    rng, evidence = np.random.default_rng(0), decoder.evidence
    at, states = np.sort(rng.uniform(0, 20, 30)), decoder.vocabulary.states[:30]
    features = Timing(1, 0).resample(
        pd.DataFrame({"onset": at, "offset": at}), (states - evidence.centre) @ evidence.axes, 20
    )
    whole = lagged(features, range(len(evidence.weights))) @ np.vstack([*evidence.weights[:, :-1]])
    added = np.zeros_like(whole)
    for position, effect in zip(at, evidence.effects(states), strict=True):
        first, shares = evidence.footprint(position, 20, "lanczos")
        added[first : first + len(shares)] += shares @ effect
    np.testing.assert_allclose(added, whole, atol=1e-4)


def test_nothing_of_the_test_story_reaches_the_decoder_and_its_words_reach_no_text(study, tmp_path):
    folder = shutil.copytree(study.folder, tmp_path / "copy")
    names = "text_decoders/s.h5", "text/s/test.tsv"
    true = pd.read_csv(folder / "test.csv")
    true[::2].assign(word=[f"w{n}" for n in true.index[::2]]).to_csv(
        folder / "test.csv", index=False
    )
    for name in names[::-1]:
        Study.from_file(folder / "study.yaml", folder).run(f"results/text/{name}")
        assert (folder / "results/text" / name).read_bytes() == (study.results / name).read_bytes()
        np.save(folder / "test", 500 + np.random.default_rng(1).standard_normal((N_TRS, 60)))


def test_the_command_decodes_a_new_scan_as_the_study_does(study, decoder, tmp_path, capsys):
    np.savetxt(new := tmp_path / "new.txt", np.load("test.npy"))
    command = ["decode", str(new), "--output", str(tmp_path / "text.tsv")]
    assert main(command) == 0
    assert (tmp_path / "text.tsv").read_text() == (study.results / "text/s/test.tsv").read_text()
    assert main(command) == 1
    assert "is there already" in capsys.readouterr().err
    np.savetxt(new, np.load("test.npy").T)
    with pytest.raises(InputError, match="60 TRs of 90 voxels, and the decoder was trained on 60"):
        study.decode(new)


def test_a_model_must_be_able_to_share_its_cache(tmp_path):
    llama = save_tiny_model("HuggingFaceTB/SmolLM2-135M", tmp_path, "AutoModelForCausalLM")
    check_branches(model := LanguageModel(llama), [1, 2])
    forward = model.predictor.model.forward
    model.predictor.model.forward = lambda attention_mask, **inputs: forward(**inputs)
    with pytest.raises(InputError, match="cannot share its key-value cache"):
        check_branches(model, [1, 2])


def test_of_many_voxels_the_decoder_reads_those_that_follow_the_words():
    rng, stories = np.random.default_rng(0), []
    weights = rng.standard_normal((8, 1200)) * (np.arange(1200) < 450)
    for _ in range(4):
        at, states = np.sort(rng.uniform(0, 150, 400)), rng.standard_normal((400, 8), np.float32)
        scan = lagged(resample(at, states, 150), [2]) @ weights + 8 * rng.standard_normal(
            (150, 1200)
        )
        scan[:, 0] = np.nan
        stories.append(Story(at, states, scan))
    evidence = fit_evidence(stories[:3], time_blocks(np.arange(450), 3, 0), [1, 2], n_voxels=449)
    assert np.isin(evidence.voxels, range(1, 450)).mean() > 0.9
    assert 0 not in evidence.voxels
    assert evidence.patterns.shape == (449, 400)
    residual, gains = evidence.residual(scan, at, "lanczos"), []
    for position, effect in zip(at, evidence.effects(states), strict=True):
        first, shares = evidence.footprint(position, 150, "lanczos")
        gains.append(np.vdot(residual[first:][: len(shares)], shares @ effect))
    assert np.mean(np.array(gains) > 0) > 0.8
