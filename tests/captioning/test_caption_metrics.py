"""The metrics, against published values and against the programs that they wrap."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from lexicortex.captioning.data.embedding_cache import local_embedder
from lexicortex.captioning.metrics.programs import find_programs
from lexicortex.captioning.metrics.scorer import Scorer
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.settings.captioning import SENTENCE_MODEL

# The first four are on BrainHub's leaderboard.
METRICS = ["bleu4", "meteor", "rouge_l", "cider"]
METRICS += ["nltk_meteor_best", "nltk_meteor_first", "sentence_best", "sentence_first"]
KNOWN = {
    "umbrae-sub01": [0.1903, 0.1945, 0.4371, 0.6106, 0.401, 0.267, 0.577, 0.481],
    "braincap-sub01": [0.1451, 0.1668, 0.4069, 0.4130, 0.348, 0.228, 0.506, 0.416],
}
needs_programs = pytest.mark.skipif(
    not all(find_programs().values()), reason="needs Java, pycocoevalcap and WordNet"
)


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    record = tmp_path_factory.mktemp("similarity") / "model.json"
    record.write_text(json.dumps(asdict(fetch_checkpoint(SENTENCE_MODEL))))
    return Scorer(local_embedder(record, record.parent), "MiniLM")


def published(mirror, system):
    files = (mirror / f"brainhub/{name}.json" for name in (system, "references"))
    said, truth = (json.loads(file.read_bytes()) for file in files)
    return [said[image] for image in truth], list(truth.values())


@needs_programs
@pytest.mark.real
def test_published_captions_get_their_scores_on_the_leaderboard(mirror, scorer):
    values = {s.metric: s.value for s in scorer.coco(*published(mirror, "umbrae-sub01"))}
    assert [values[m] for m in METRICS[:4]] == pytest.approx(KNOWN["umbrae-sub01"][:4], abs=5e-5)


@pytest.mark.slow
@needs_programs
@pytest.mark.parametrize("system", KNOWN)
def test_published_captions_get_all_their_known_scores(mirror, scorer, system):
    values = {score.metric: score.value for score in scorer(*published(mirror, system))}
    print(system, {metric: round(float(values[metric]), 4) for metric in METRICS})
    assert [values[metric] for metric in METRICS] == pytest.approx(KNOWN[system], abs=5e-4)


@needs_programs
def test_nltk_meteor_matches_synonyms_and_tells_the_best_reference_from_the_first(scorer):
    best, first = scorer.nltk_meteor(["a couch"], [["the bus", "a sofa"]])
    # Two words matched in one chunk lose half of (1 / 2)³.
    assert (best.value, first.value) == (1 - 0.5 / 8, 0)


def test_embeddings_are_the_plain_mean_over_tokens_and_come_back_from_the_cache(
    tiny_model, tmp_path
):
    (tmp_path / "model.json").write_text(json.dumps(asdict(fetch_checkpoint(str(tiny_model)))))
    texts = ["A dog runs.", "Two cats sleep on a bed.", "A bus turns.", "A dog runs."]
    model, tokenizer = (
        AutoModel.from_pretrained(tiny_model),
        AutoTokenizer.from_pretrained(tiny_model),
    )
    states = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state for text in texts]
    plain = np.array([normalize(state.mean(dim=1))[0].detach() for state in states])
    embed = local_embedder(tmp_path / "model.json", tmp_path)
    np.testing.assert_allclose(embed(texts), plain, atol=1e-5)
    np.testing.assert_allclose(embed(texts[::-1]), plain[::-1], atol=1e-5)
    assert len(list(tmp_path.glob("*/*.h5"))) == 1


@needs_programs
def test_a_line_break_or_a_bar_in_a_caption_moves_no_score_to_another_image(scorer):
    truth = [
        ["A dog\r\nruns\u2028home now."],
        ["Two ||| cats sleep on a bed"],
        ["A red bus turns left"],
    ]
    scores = {score.metric: score for score in scorer.coco([own[0] for own in truth], truth)}
    assert scores["meteor"].each == scores["rouge_l"].each.tolist() == [1, 1, 1]


def test_a_metric_without_its_program_is_missing_and_says_why(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    scorer = Scorer(
        lambda texts: np.eye(2)[[text == "a cat" for text in texts] + np.array(0)], "toy"
    )
    scores = {s.metric: s for s in scorer(["a cat"], [["a dog", "a cat"]])}
    assert (scores.pop("sentence_best").value, scores.pop("sentence_first").value) == (1, 0)
    assert all(np.isnan(score.value) and score.each is None for score in scores.values())
    assert scores["meteor"].implementation == "missing: Java is not installed"
    assert scores["nltk_meteor_best"].implementation == "missing: WordNet is not installed"
