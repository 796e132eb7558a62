import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from fakes import FAMILIES, save_tiny_model
from lexicortex.errors import InputError
from lexicortex.features import checkpoints
from lexicortex.features.checkpoints import fetch_checkpoint, table_file
from lexicortex.features.language_model import LanguageModel
from lexicortex.features.tokens import tokenize_words
from lexicortex.stimulus import Timing, read_words
from plain_features import plain_hidden_states, plain_input_embeddings


@pytest.fixture
def bins(words):
    return [*Timing(2, 10).bin(words)[:30], [], ["naïve", "1990", "i'd"], ["a"], ["a"]]


def assert_as_in_the_paper(folder, bins, atol):
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    for kind, plain in {"ie": plain_input_embeddings, "hs": plain_hidden_states}.items():
        ours = LanguageModel(folder).extract(kind, bins).over(len(bins) + 2)
        np.testing.assert_allclose(
            ours, plain(model, tokenizer, [*bins, [], []]), atol=atol, rtol=1e-4
        )


@pytest.mark.parametrize("model_id", FAMILIES)
def test_batched_equals_one_at_a_time_in_each_family(tmp_path, bins, model_id):
    assert_as_in_the_paper(save_tiny_model(model_id, tmp_path, FAMILIES[model_id]), bins, 1e-5)


@pytest.mark.parametrize("model_id", ["distilbert/distilgpt2", "albert/albert-base-v2"])
def test_batched_equals_one_at_a_time_with_real_weights(bins, model_id):
    assert_as_in_the_paper(fetch_checkpoint(model_id).folder, bins, 2e-4)


def test_ie_downloads_and_reads_only_the_shard_with_the_table(tmp_path, bins, monkeypatch):
    llama = "HuggingFaceTB/SmolLM2-135M"
    hub = save_tiny_model(llama, tmp_path / "hub", FAMILIES[llama], max_shard_size="10KB")
    (local := tmp_path / "commit").mkdir()

    def download(model_id, revision, patterns):
        for path in (path for pattern in patterns for path in hub.glob(pattern)):
            shutil.copy(path, local)
        return local

    monkeypatch.setattr(checkpoints, "_download", download)
    folder = fetch_checkpoint("org/llama", table_only=True).folder
    assert len(list(hub.glob("*.safetensors"))) > 2
    assert list(local.glob("*.safetensors")) == [table_file(local)]
    plain = plain_input_embeddings(
        AutoModel.from_pretrained(hub), AutoTokenizer.from_pretrained(hub), bins
    )
    np.testing.assert_allclose(LanguageModel(folder).extract("ie", bins).values, plain, atol=1e-7)


def test_reads_pytorch_bin_weights(tmp_path, tiny_model, bins):
    folder = shutil.copytree(tiny_model, tmp_path / "bin")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    assert_as_in_the_paper(folder, bins, 1e-5)


def test_missing_weights_or_tokenizer_are_not_made_up(tmp_path, tiny_model, bins):
    folder = shutil.copytree(tiny_model, tmp_path / "broken")
    weights = load_file(tiny_model / "model.safetensors")
    save_file({k: v for k, v in weights.items() if "h.1." not in k}, folder / "model.safetensors")
    with pytest.raises(InputError, match="lacks 12 weights"):
        LanguageModel(folder).extract("hs", bins)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(InputError, match="no tokenizer"):
        LanguageModel(folder)


def test_every_word_owns_a_token():
    with pytest.raises(InputError, match=r"no token for \['\\u200b'\]"):
        tokenize_words(AutoTokenizer.from_pretrained("google-bert/bert-base-uncased"), [["\u200b"]])


@pytest.mark.parametrize(
    ("model_id", "count"),
    [
        ("openai-community/gpt2", 2145),
        ("FacebookAI/roberta-base", 2145),
        ("google-bert/bert-base-uncased", 2030),
    ],
)
def test_sub_tokens_of_the_real_story(real_textgrid, model_id, count):
    bins = Timing(2, 10).bin(read_words(real_textgrid, lowercase=True))[:291]
    assert sum(map(len, tokenize_words(AutoTokenizer.from_pretrained(model_id), bins))) == count
