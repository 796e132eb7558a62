"""Tiny random models, whose hidden states transformers numbers in another way."""

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer

from lexicortex.features.context import Reader
from lexicortex.features.language_model import LanguageModel
from plain_features import plain_hidden_states, plain_input_embeddings

WORDS = ["i", "had", "no", "shoes", "naïve", "ferryman's"]
DEPTH = 3
SIZES = {
    "mamba": {"state_size": 4},
    "falcon_mamba": {"state_size": 4},
    "mamba2": {"state_size": 4, "num_heads": 4, "head_dim": 8, "n_groups": 1, "chunk_size": 4},
    "rwkv": {"rescale_every": 2},
}


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained("openai-community/gpt2")


@pytest.mark.parametrize("kind", SIZES)
def test_each_layer_is_what_enters_its_block_and_the_last_is_the_output(tmp_path, tokenizer, kind):
    sizes = {"hidden_size": 16, "num_hidden_layers": DEPTH, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    whole = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **sizes, **SIZES[kind]))
    for weight in whole.parameters():  # RWKV's blocks begin as the identity
        weight.data += 0.1 * torch.randn_like(weight)
    whole.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model, plain = LanguageModel(tmp_path), AutoModel.from_pretrained(tmp_path)

    bins = [WORDS[:2], WORDS[2:4], [], WORDS[4:]]
    for name, oracle in {"ie": plain_input_embeddings, "hs": plain_hidden_states}.items():
        expected = oracle(plain, tokenizer, bins)
        np.testing.assert_allclose(model.extract(name, bins).values, expected, atol=2e-5)

    states = []
    for block in plain.blocks if kind == "rwkv" else plain.layers:
        block.register_forward_pre_hook(lambda _, args: states.append(args[0]))
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(" ".join(WORDS)).input_ids]])
    with torch.no_grad():
        states.append(plain(ids).last_hidden_state)
    ends = [len(tokenizer(" ".join(WORDS[: n + 1])).input_ids) for n in range(len(WORDS))]
    assert states[0].equal(plain.get_input_embeddings()(ids))
    for layers in ([0], [1], [2], [DEPTH], range(DEPTH + 1)):
        ours = Reader(model.network, model.tokenizer).word_states(WORDS, layers)
        np.testing.assert_allclose(ours, np.hstack([states[k][0, ends] for k in layers]), atol=2e-5)
