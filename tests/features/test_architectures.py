"""Each architecture is right, or `check` refuses it. All weights here are tiny and random."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download

from architectures import DEPTH, save_architecture, small_tokenizer, tiny_config
from fakes import demo_words, save_tiny_model
from lexicortex.features.context import Reader
from lexicortex.features.language_model import LanguageModel
from lexicortex.features.tokens import running_tokens
from plain_features import plain_hidden_states, plain_word_states

CAUSAL = "bloom falcon gemma2 gemma3 gemma3_text gpt2 gpt_neox gpt_oss gptj llama llava mistral "
CAUSAL += "mixtral mpt olmo2 opt phi3 qwen2 qwen3 qwen3_5 qwen3_moe"
MASKED = "albert bert deberta-v2 distilbert electra modernbert mpnet roberta xlm-roberta xlnet"
PAIRED = "bart marian mt5 t5 t5gemma t5gemma2"
WORDS = [*demo_words().word[:6], "naïve", "1990"]
BINS = [WORDS[:2], WORDS[2:4], [], WORDS[4:], WORDS[:1], WORDS[1::-1], WORDS[3:1:-1]]


@pytest.fixture(scope="module")
def tokenizer():
    return small_tokenizer()


def assert_right(folder, plain, tokenizer, causal):
    model = LanguageModel(folder)
    model.check_words(WORDS)
    model.check_states(with_layers=True)
    owned = running_tokens(model.tokenizer, WORDS)
    whole = tokenizer(" ".join(WORDS), add_special_tokens=False).input_ids
    assert all(owned) and [token for own in owned for token in own] == whole

    table = plain.get_input_embeddings().weight.detach()
    alone = [
        token for word in BINS[0] for token in tokenizer.encode(word, add_special_tokens=False)
    ]
    np.testing.assert_allclose(model.extract("ie", BINS).values[0], table[alone].mean(0), atol=1e-6)
    states = model.extract("hs", BINS)
    np.testing.assert_allclose(
        states.values, plain_hidden_states(plain, tokenizer, BINS), atol=1e-4
    )
    assert states.architecture["layers"] == model.depth

    reader = Reader(model.network, model.tokenizer)
    assert reader.is_causal() == causal
    for layer in (1, model.depth):
        expected = plain_word_states(plain, tokenizer, WORDS, layer, causal)
        np.testing.assert_allclose(reader.word_states(WORDS, [layer]), expected, atol=1e-4)


@pytest.mark.parametrize("kind", f"{CAUSAL} {MASKED} {PAIRED}".split())
def test_batched_equals_one_at_a_time_and_every_word_owns_its_tokens(tmp_path, tokenizer, kind):
    """The plain side is the model that was saved, and is never loaded."""
    saved = save_architecture(tiny_config(kind), tokenizer, tmp_path)
    plain = saved.get_encoder() if kind in PAIRED.split() else saved.base_model
    assert_right(tmp_path, plain, tokenizer, kind in CAUSAL.split())
    assert LanguageModel(tmp_path).depth == DEPTH


@pytest.mark.parametrize("name", ["T5EncoderModel", "MT5EncoderModel"])
def test_an_encoder_that_was_saved_alone(tmp_path, tokenizer, name):
    config, kind = (
        tiny_config(name.removesuffix("EncoderModel").lower()),
        getattr(transformers, name),
    )
    assert_right(tmp_path, save_architecture(config, tokenizer, tmp_path, kind), tokenizer, False)


@pytest.mark.parametrize(("kind", "limit"), [("roberta", 18), ("mpnet", 18), ("bert", 20)])
def test_a_window_takes_every_position_and_no_more(tmp_path, tokenizer, words, kind, limit):
    plain = save_architecture(tiny_config(kind, max_position_embeddings=20), tokenizer, tmp_path)
    model, text = LanguageModel(tmp_path), list(words.word[:20])
    ids = [0, *tokenizer.encode(" ".join(text))[-limit + 1 :]]
    expected = plain.base_model(torch.tensor([ids])).last_hidden_state[0, -2].detach()
    ours = Reader(model.network, model.tokenizer).word_states(text, [DEPTH])
    np.testing.assert_allclose(ours[-1], expected, atol=1e-4)


@pytest.mark.parametrize("model_id", ["google-t5/t5-small", "albert/albert-base-v2"])
def test_a_tokenizer_that_ships_only_its_sentencepiece_model(tmp_path, model_id):
    folder = save_tiny_model(model_id, tmp_path)
    expected = LanguageModel(folder).extract("hs", BINS).values
    for path in folder.glob("tokenizer*"):
        path.unlink()
    shutil.copy(hf_hub_download(model_id, "spiece.model"), folder)
    np.testing.assert_allclose(
        LanguageModel(folder).extract("hs", BINS).values, expected, atol=1e-6
    )


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("whisper", "takes no tokens"),
        ("vit", "takes no tokens"),
        ("xmod", "Input language unknown"),
        ("bros", "specify bbox"),
        ("dpr", "no last hidden state"),
        ("hrm_text", "layers give the shapes"),
    ],
)
def test_check_refuses_what_gives_no_state_for_each_token(own, tokenizer, kind, reason):
    save_architecture(tiny_config(kind), tokenizer, "model")
    own.config |= {"models": "./model", "in_context": {"middle": {}}}
    assert reason in own.problems()


def test_check_refuses_other_faults_of_a_model(own, tokenizer):
    save_architecture(tiny_config("gpt2"), tokenizer, "model")
    own.config["models"] = "./model"
    assert not own.problems()
    own.config["in_context"] = {"deep": {"layers": DEPTH + 1}}
    assert f"has layers 0 to {DEPTH}" in own.problems()
    save_architecture(tiny_config("gpt2", vocab_size=50), tokenizer, "model")
    assert "Save the model's own tokenizer" in own.problems()
    Path("model/config.json").write_text(json.dumps({"model_type": "made_up"}))
    assert "without running the model's own code" in own.problems()
    Path("model/model.safetensors").unlink()
    assert "has neither of" in own.problems()
