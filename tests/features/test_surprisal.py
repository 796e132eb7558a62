import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from fakes import save_tiny_model
from lexicortex.errors import InputError
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.language_model import LanguageModel
from lexicortex.features.surprisal import Surprisal


@torch.inference_mode()
def plain(folder, words, chosen):
    """A pass for each token, over all the text before it."""
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer, rows = AutoTokenizer.from_pretrained(folder), []
    for n in chosen:
        before, ids = (
            [tokenizer.bos_token_id, *tokenizer.encode(" ".join(own), add_special_tokens=False)]
            for own in (words[:n], words[: n + 1])
        )
        places = range(len(before), len(ids))
        logits = [network(torch.tensor([ids[:i]]), logits_to_keep=1).logits for i in places]
        log_p = [own[0, -1].double().log_softmax(0) for own in logits]
        surprisal = -sum(own[ids[i]] for own, i in zip(log_p, places, strict=True))
        rows.append([surprisal, -(log_p[0].exp() * log_p[0]).sum()])
    return np.array(rows)


def test_it_equals_a_plain_loop(words):
    folder = fetch_checkpoint("distilbert/distilgpt2").folder
    text = [*words.word[:14], "antidisestablishmentarianism", "isn't", "naïve"]
    values = Surprisal().extract(LanguageModel(folder), text).values
    np.testing.assert_allclose(values, plain(folder, text, range(len(text))), atol=1e-4)


def test_every_word_of_a_long_story_is_predicted_from_earlier_ones_alone(tmp_path, words):
    folder = save_tiny_model("HuggingFaceTB/SmolLM2-135M", tmp_path, "AutoModelForCausalLM")
    model, text = LanguageModel(folder), list(words.word[:700])
    values = Surprisal().extract(model, text).values
    np.testing.assert_allclose(values[[0, 9, 300]], plain(folder, text, [0, 9, 300]), atol=1e-4)
    changed = Surprisal().extract(model, [*text[:600], "walrus", *text[601:]]).values
    np.testing.assert_allclose(changed[:600], values[:600], atol=1e-5)
    assert changed[600, 1] == pytest.approx(values[600, 1], abs=1e-5)
    assert changed[600, 0] != pytest.approx(values[600, 0], abs=1e-3)
    # A model of random weights finds all tokens about as likely, so this counts them.
    n_tokens = len(model.tokenizer.encode(" ".join(text)))
    assert np.round(values[:, 0] / np.log(len(model.tokenizer))).sum() == n_tokens


@pytest.mark.parametrize("name", ["google-bert/bert-base-uncased", "google-t5/t5-small"])
def test_a_model_that_reads_ahead_is_refused_without_its_weights(tmp_path, name):
    model = LanguageModel(save_tiny_model(name, tmp_path))
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(InputError, match="has no surprisal"):
        Surprisal().check(model)
