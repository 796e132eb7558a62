"""Hidden states of the demo's story, beside a loop over single TRs."""

import numpy as np
from transformers import AutoModel

from fakes import demo_words
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.language_model import LanguageModel
from lexicortex.stimulus import Timing
from plain_features import plain_hidden_states
from timing import fastest, report

MODELS = ["openai-community/gpt2", "google-bert/bert-base-uncased", "FacebookAI/roberta-base"]


def race(model_id, bins):
    folder = fetch_checkpoint(model_id).folder
    ours, plain = LanguageModel(folder), AutoModel.from_pretrained(folder)
    plain.config.use_cache = False
    our_time, features = fastest(lambda: ours.extract("hs", bins), 3)
    peer_time, expected = fastest(lambda: plain_hidden_states(plain, ours.tokenizer, bins), 3)
    difference = np.abs(features.values - expected).max() / np.abs(expected).max()
    note = f"They differ by at most {difference:.0e} of the largest value."
    report(f"Hidden states, {model_id}, {len(bins)} TRs", our_time, peer_time, 5, note)


if __name__ == "__main__":
    for model_id in MODELS:
        race(model_id, Timing(2, 10).bin(demo_words()))
