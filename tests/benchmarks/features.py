"""Hidden states of the demo's story, beside a loop over single TRs. Both load the model."""

import numpy as np
from transformers import AutoModel, AutoTokenizer

from fakes import demo_words
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.language_model import LanguageModel
from lexicortex.stimulus import Timing
from plain_features import plain_hidden_states
from timing import fastest, report

MODELS = ["openai-community/gpt2", "google-bert/bert-base-uncased", "FacebookAI/roberta-base"]


def race(model_id, bins):
    folder = fetch_checkpoint(model_id).folder

    def loop():
        model = AutoModel.from_pretrained(folder)
        model.config.use_cache = False
        return plain_hidden_states(model, AutoTokenizer.from_pretrained(folder), bins)

    our_time, features = fastest(lambda: LanguageModel(folder).extract("hs", bins), 3)
    peer_time, expected = fastest(loop, 3)
    difference = np.abs(features.values - expected).max() / np.abs(expected).max()
    note = f"They differ by at most {difference:.0e} of the largest value."
    report(f"Hidden states, {model_id}, {len(bins)} TRs", our_time, peer_time, 5, note)


if __name__ == "__main__":
    for model_id in MODELS:
        race(model_id, Timing(2, 10).bin(demo_words()))
