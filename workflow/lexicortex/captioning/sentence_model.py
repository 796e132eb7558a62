"""Caption embeddings from a local model: its last layer, averaged over all tokens."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from lexicortex.arrays import FloatArray, column_blocks
from lexicortex.errors import InputError
from lexicortex.features.hidden_states import TOKENS_PER_BATCH
from lexicortex.features.language_model import LanguageModel


class SentenceModel:
    """What sentence-transformers computes for a model with mean pooling, at unit length."""

    def __init__(self, folder: str | Path) -> None:
        self.model = LanguageModel(folder)

    def __call__(self, texts: Sequence[str]) -> FloatArray:
        """An array of shape (n_texts, n_dimensions). Texts of one length share a batch."""
        network = self.model.network
        tokens = self.model.tokenizer(list(texts), truncation=True)["input_ids"]
        lengths = np.array([len(ids) for ids in tokens])
        means = {}
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in column_blocks(len(alike), TOKENS_PER_BATCH // length):
                ids = torch.tensor([tokens[row] for row in alike[batch]], device=network.device)
                with torch.inference_mode():
                    states = network(input_ids=ids, attention_mask=torch.ones_like(ids))
                pooled = states.last_hidden_state.mean(dim=1).cpu().numpy()
                means.update(zip(alike[batch], pooled, strict=True))
        vectors = np.array([means[row] for row in range(len(texts))])
        if not np.isfinite(vectors).all():
            raise InputError(f"{self.model.folder} gave NaN or infinity. Check its weights.")
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
