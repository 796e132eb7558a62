"""Each fast part against its plain form."""

from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider as PlainCider

from lexicortex.captioning.captioner import Captioner
from lexicortex.captioning.metrics.cider import Cider
from lexicortex.captioning.models import ridge_encoder
from lexicortex.captioning.models.networks import Decoder, Encoder
from lexicortex.captioning.models.search import beam_search
from lexicortex.captioning.models.testing import derangement
from lexicortex.captioning.models.vocabulary import END, PAD, START, UNKNOWN, Vocabulary

WORDS = Vocabulary(["a", "cat", "dog"])
SENTENCE = st.lists(st.sampled_from("abcd"), min_size=1, max_size=9).map(" ".join)


def random_decoder(seed):
    torch.manual_seed(seed)
    decoder = Decoder(5, len(WORDS.tokens), 6)
    torch.nn.init.normal_(decoder.words.weight)
    return decoder.eval(), torch.randn(3, 5)


def plain_log_probabilities(decoder, code, tokens):
    """torch's own LSTM, reading one caption with the code beside each word."""
    lstm = torch.nn.LSTM(11, 6)
    weights = {
        "weight_ih_l0": torch.cat([decoder.from_word.weight, decoder.from_code.weight], dim=1),
        "weight_hh_l0": decoder.from_output.weight,
        "bias_ih_l0": decoder.from_code.bias,
        "bias_hh_l0": torch.zeros(24),
    }
    lstm.load_state_dict(weights)
    inputs = torch.cat([decoder.words.weight[tokens], code.expand(len(tokens), -1)], dim=1)
    logits = lstm(inputs)[0] @ decoder.words.weight.T + decoder.word_bias
    return logits.log_softmax(dim=1).detach()


def plain_score(decoder, code, words):
    chances = plain_log_probabilities(decoder, code, [START, *words])
    return chances[range(len(words) + 1), [*words, END]].sum().item()


def test_the_vocabulary_has_the_four_special_tokens_and_no_rare_word():
    words = Vocabulary.from_captions(["A dog's bed.", "a DOG’s toy"], min_count=2)  # noqa: RUF001
    assert words.tokens == ["<pad>", "<start>", "<end>", "<unk>", "a", "dog's"]
    assert words.encode(["A toy!", "a"]).tolist() == [
        [START, 4, UNKNOWN, END],
        [START, 4, END, PAD],
    ]


def test_perplexity_is_that_of_torchs_lstm_without_padding():
    decoder, codes = random_decoder(0)
    model = Captioner(Encoder([1, 5]), decoder, WORDS, np.zeros(5), 1.0)
    captions = {"cat": [5], "a dog a zebra cat": [4, 6, 4, UNKNOWN, 5], "a dog": [4, 6]}
    total = sum(map(plain_score, [decoder] * 3, codes, captions.values(), strict=True))
    perplexity = model.perplexity(codes.numpy(), list(captions))
    assert perplexity == pytest.approx(np.exp(-total / 11), rel=1e-5)


def test_a_step_moves_the_gates_no_further_for_openais_wide_embeddings():
    def movement(n_dimensions):
        decoder, code = Decoder(n_dimensions, 7, 6), torch.ones(1, n_dimensions)
        before = decoder.begin(code)[0]
        before.sum().backward()
        torch.optim.Adam(decoder.parameters(), 0.01).step()
        return (before - decoder.begin(code)[0]).mean().item()

    assert movement(1536) == pytest.approx(movement(384), rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_finds_every_caption_in_order_and_one_beam_is_greedy(seed):
    decoder, codes = random_decoder(seed)
    every = [words for n in (1, 2, 3) for words in product((4, 5, 6), repeat=n)]
    tokens, scores = beam_search(decoder, codes, 50, max_words=3)
    greedy, _ = beam_search(decoder, codes, 1, max_words=3)
    for row, code in enumerate(codes):
        plain = {words: plain_score(decoder, code, words) for words in every}
        found = [tuple(ids[ids > END]) for ids in tokens[row, : len(every)]]
        assert found == sorted(plain, key=plain.get, reverse=True)
        assert scores[row, : len(every)] == pytest.approx([plain[w] for w in found], abs=1e-4)
        assert np.isneginf(scores[row, len(every) :]).all()
        said = [START]
        while len(said) < 4 and said[-1] != END:
            chances = plain_log_probabilities(decoder, code, said)[-1]
            said.append(max([4, 5, 6, *[END] * (len(said) > 1)], key=chances.__getitem__))
        assert WORDS.decode(greedy[row, 0]) == WORDS.decode(said)


@given(st.lists(st.tuples(SENTENCE, st.lists(SENTENCE, min_size=1, max_size=3)), min_size=2))
def test_the_sparse_cider_is_pycocoevalcaps(images):
    said, truth = [[caption] for caption, _ in images], [own for _, own in images]
    _, plain = PlainCider().compute_score(dict(enumerate(truth)), dict(enumerate(said)))
    np.testing.assert_allclose(Cider(truth).score_each(said)[:, 0], plain, atol=1e-9)


@pytest.mark.parametrize("n_voxels", [8, 35, 90])
def test_ridge_and_its_left_out_predictions_equal_plain_refits(n_voxels, monkeypatch):
    monkeypatch.setattr(ridge_encoder, "ALPHAS", np.array([0.5]))
    rng = np.random.default_rng(0)
    X = rng.normal(1, 1, (40, n_voxels)).astype(np.float32)
    Y = X[:, :3] + rng.normal(2, 1, (40, 3)).astype(np.float32)
    weights, bias, left_out = ridge_encoder.fit_ridge(X, Y, rng)
    x, y = X - X.mean(axis=0), Y - Y.mean(axis=0)

    def predict(rows):
        gram = x[rows].T @ x[rows] + 0.5 * (x**2).sum() / 40 * np.eye(n_voxels)
        return x @ np.linalg.solve(gram, x[rows].T @ y[rows]) + Y.mean(axis=0)

    np.testing.assert_allclose(X @ weights.T + bias, predict(slice(None)), atol=1e-3)
    np.testing.assert_allclose(
        left_out, [predict(np.arange(40) != i)[i] for i in range(40)], atol=1e-3
    )


@given(st.integers(2, 50), st.integers(0, 99))
def test_the_shuffle_leaves_no_image_with_its_own_response(n_images, seed):
    other = derangement(n_images, np.random.default_rng(seed))
    assert sorted(other) == list(range(n_images)) and (other != np.arange(n_images)).all()
