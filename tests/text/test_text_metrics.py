import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance
from nltk.translate.bleu_score import sentence_bleu

from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.language_model import LanguageModel
from lexicortex.text.metrics import bertscores, bleu1, embed, meteor, rank_accuracies, wer
from lexicortex.text.scoring import Timed, score_text

TEXTS = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=12)


@given(TEXTS, TEXTS)
def test_wer_and_bleu_equal_those_of_nltk(true, decoded):
    assert wer(true, decoded) == edit_distance(true, decoded) / len(true)
    assert bleu1(true, decoded) == pytest.approx(sentence_bleu([true], decoded, [1]))


def test_meteor_matches_stems_and_an_empty_window_scores_nothing():
    true = ["the", "dogs", "were", "running"]
    # Three matches in two chunks: a precision of 1, and a recall of 3/4.
    expected = 0.75 / (0.9 + 0.1 * 0.75) * (1 - 0.5 * (2 / 3) ** 3)
    assert meteor(true, ["the", "dog", "runs"]) == pytest.approx(expected)
    assert (wer(true, []), bleu1(true, []), meteor(true, [])) == (1, 0, 0)


def test_bertscore_equals_a_plain_loop_and_a_paraphrase_finds_its_window():
    model = LanguageModel(fetch_checkpoint("sentence-transformers/all-MiniLM-L6-v2").folder)
    true = ["the dog ran in the park", "she baked the bread", "the train was late again"]
    decoded = ["a puppy plays outside", "he made a cake", "my bus did not come"]
    pairs = [embed(model, [text.split() for text in own]) for own in (true, decoded)]
    with torch.inference_mode():
        a, b = (
            model.network(**model.tokenizer(t[0], return_tensors="pt"))[0][0]
            for t in (true, decoded)
        )
    best = torch.cosine_similarity(a[:, None], b[None], dim=-1).amax(dim=1)
    assert bertscores(*pairs)[0] == pytest.approx(best[[2, 3, 4, 6]].mean().item(), abs=1e-5)
    assert bertscores(pairs[0], pairs[0]) == pytest.approx(1, abs=1e-5)
    assert rank_accuracies(*pairs).tolist() == [1, 1, 1]
    assert rank_accuracies(pairs[0], [pairs[1][0]] * 3).mean() == 0.5


def test_text_that_owes_nothing_to_the_story_beats_its_null_by_chance_alone(words):
    """Its style drifts as a story's does, and it has the true word times."""
    rng, true = np.random.default_rng(0), words.query("offset < 160")
    others, times, p = list(words.word[len(true) :]), true.onset.to_numpy(), []
    for _ in range(60):
        first, cut = rng.integers(len(others) - len(true)), rng.integers(len(true))
        texts = list(true.word), [*np.roll(others[first:][: len(true)], cut)]
        scores = score_text(*(Timed(own, times) for own in texts), (0, 160), None, 19)
        p.append(scores.p.dropna())
    assert (np.array(p) <= 0.05).mean() < 0.1
    assert 0.4 < np.mean(p) < 0.65
    same = score_text(Timed(texts[0], times), Timed(texts[0], times), (0, 160), None, 19)
    assert same.p.dropna().tolist() == [0.05] * 3
