import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from fakes import FAMILIES, save_tiny_model
from lexicortex.errors import InputError
from lexicortex.features import network
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.context import Reader, causal_windows, masked_windows
from lexicortex.features.language_model import LanguageModel
from lexicortex.stimulus.timing import resample
from plain_features import plain_word_states

WORDS = ["i", "had", "no", "shoes", "naïve", "1990", "i'd", "ferryman's", "a", "a", "lighthouse"]


@pytest.mark.parametrize("model_id", FAMILIES)
def test_equals_a_pass_for_each_word_and_sees_no_future(tmp_path, model_id):
    folder = save_tiny_model(model_id, tmp_path, FAMILIES[model_id])
    model, plain = LanguageModel(folder), AutoModel.from_pretrained(folder)
    plain = plain.get_encoder() if plain.config.is_encoder_decoder else plain
    reader, causal = Reader(model.network, model.tokenizer), "Causal" in FAMILIES[model_id]
    assert reader.is_causal() == causal
    for layers in ([0], [0, 1, 2]):
        expected = [plain_word_states(plain, model.tokenizer, WORDS, k, causal) for k in layers]
        np.testing.assert_allclose(
            reader.word_states(WORDS, layers), np.hstack(expected), atol=2e-5
        )

    def with_later(word, **settings):
        return reader.word_states([*WORDS * 3, word, *WORDS], [2], context=16, **settings)[:33]

    np.testing.assert_allclose(with_later("fog"), with_later("bells"), atol=1e-5)
    moved = np.abs(with_later("fog", future=4) - with_later("sea", future=4)).max(axis=1) > 1e-5
    assert not moved[:-4].any()
    assert not (causal and moved.any())
    assert causal or np.abs(with_later("fog", future=4) - with_later("fog")).max() > 1e-3


def test_pooling_takes_the_words_own_tokens(tiny_model):
    model, tokenizer = (
        AutoModel.from_pretrained(tiny_model),
        AutoTokenizer.from_pretrained(tiny_model),
    )
    ids = tokenizer("<|endoftext|>a ferryman's", return_tensors="pt").input_ids
    states = model(ids).last_hidden_state[0, 2:].detach().numpy()
    assert len(states) > 1
    for pooling, expected in {"first": states[0], "mean": states.mean(axis=0)}.items():
        ours = Reader(model, tokenizer).word_states(["a", "ferryman's"], [2], pooling=pooling)
        np.testing.assert_allclose(ours[1], expected, atol=1e-5)


@given(st.lists(st.integers(1, 8), min_size=1, max_size=80), st.integers(16, 40), st.integers(0, 5))
def test_each_word_lies_whole_in_one_window_with_its_context(lengths, size, future):
    ends = np.cumsum(lengths)
    starts = ends - lengths
    for windows in (causal_windows(starts, ends, size), masked_windows(starts, ends, size, future)):
        taken = [(word, window.tokens) for window in windows for word in window.words]
        assert [word for word, _ in taken] == list(range(len(lengths)))
        for word, tokens in taken:
            assert tokens.start <= max(starts[word] - size // 4, 0)
            assert ends[word] <= tokens.stop <= tokens.start + size


def test_resampling_by_sum_and_mean():
    at, values = np.array([-0.5, 0.1, 0.9, 2.0, 7]), np.array([[9.0], [1], [2], [4], [9]])
    assert resample(at, values, 4, "sum")[:, 0].tolist() == [3, 0, 4, 0]
    assert resample(at, values, 4, "mean")[:, 0].tolist() == [1.5, 0, 4, 0]


def test_layers_default_to_two_thirds_and_must_exist(tiny_model):
    model, at = LanguageModel(tiny_model), np.arange(len(WORDS)) / 3
    assert model.in_context(WORDS, at).layers == [1]
    every = model.in_context(WORDS, at, layers=["all"])
    assert (every.values.shape, every.silence.any()) == ((7, 72), False)
    with pytest.raises(InputError, match="layers 0 to 2"):
        model.in_context(WORDS, at, layers=[3])


def test_an_untrained_model_depends_on_its_seed_alone():
    folder, bins = fetch_checkpoint("albert/albert-base-v2").folder, [WORDS]
    trained, first, again, other = (
        LanguageModel(folder, untrained=seed).extract("ie", bins).values for seed in (None, 0, 0, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert np.abs(np.corrcoef([first[0], trained[0], other[0]])[0, 1:]).max() < 0.3


def test_a_real_llama_in_bfloat16_stays_near_float32(words):
    folder, own = fetch_checkpoint("HuggingFaceTB/SmolLM2-135M").folder, list(words.word[:60])
    full, half = (
        LanguageModel(folder, dtype).in_context(own, np.arange(60) / 6).values
        for dtype in ("float32", "bfloat16")
    )
    assert 0 < np.linalg.norm(half - full) / np.linalg.norm(full) < 0.03


def test_a_llama_is_spread_over_gpus_in_whole_blocks(tmp_path, monkeypatch):
    """The memory of two GPUs is made up, so the plan is looked at and not carried out."""
    llama = AutoModel.from_pretrained(fetch_checkpoint("HuggingFaceTB/SmolLM2-135M").folder)
    monkeypatch.setattr("accelerate.utils.get_balanced_memory", lambda *_, **__: {0: 2e8, 1: 2e8})
    monkeypatch.setattr("accelerate.utils.modeling.get_max_memory", lambda memory: memory)
    monkeypatch.setattr("accelerate.dispatch_model", lambda _, plan: plan)
    plan = network.spread(llama.to(torch.bfloat16))
    assert {plan[f"layers.{block}"] for block in range(30)} == set(plan.values()) == {0, 1}
