"""The language model of a plain text decoder, which reads each candidate again with its context."""

import numpy as np
import torch
from transformers import AutoModel


class PlainReading:
    """It takes the windows and the head of a `BeamReading`, and keeps no cache.

    Candidates of one length share a batch, and a survivor's last state is not computed again.
    """

    def __init__(self, decoder):
        self.rules, self.layers = decoder.reading(), decoder.source.layers
        self.network = AutoModel.from_pretrained(decoder.model.folder, use_cache=False)
        self.start = decoder.model.tokenizer.bos_token_id

    def predict(self, texts):
        n_words = texts.shape[1]
        if not n_words or self.rules.first_word(n_words) > self.rules.first_word(n_words - 1):
            self.read([*map(self.rules.context, texts)])
        return self.rules.from_last(self.last)

    def try_words(self, texts, parents, words):
        contexts = [*map(self.rules.context, texts)]
        pairs = zip(parents, words, strict=True)
        return self.read([contexts[parent] + self.rules.tokens[word] for parent, word in pairs])

    def keep(self, chosen):
        self.last = self.last[chosen]

    @torch.inference_mode()
    def read(self, texts):
        lengths, states = np.array([*map(len, texts)]), {}
        for length in set(lengths):
            rows = np.flatnonzero(lengths == length)
            ids = torch.tensor([[self.start, *texts[row]] for row in rows])
            every = self.network(ids, output_hidden_states=True).hidden_states
            own = torch.stack([every[layer][:, -1] for layer in (*self.layers, -1)], dim=1)
            states.update(zip(rows, own, strict=True))
        states = torch.stack([states[row] for row in range(len(texts))])
        self.last = states[:, -1]
        return states[:, :-1].flatten(1).numpy()
