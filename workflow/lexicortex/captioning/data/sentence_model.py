"""Caption embeddings from a local model: its last layer, averaged over all tokens."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.hidden_states import equal_batches
from lexicortex.features.language_model import LanguageModel


class SentenceModel:
    """What sentence-transformers computes for a model with mean pooling, at unit length."""

    def __init__(self, folder: str | Path) -> None:
        self.model = LanguageModel(folder)

    def __call__(self, texts: Sequence[str]) -> FloatArray:
        """An array of shape (n_texts, n_dimensions). Texts of one length share a batch."""
        network = self.model.network
        tokens = self.model.tokenizer(list(texts), truncation=True)["input_ids"]
        means: dict[int, FloatArray] = {}
        for batch in equal_batches([len(ids) for ids in tokens]):
            ids = torch.tensor([tokens[row] for row in batch], device=network.device)
            with torch.inference_mode():
                states = network(input_ids=ids, attention_mask=torch.ones_like(ids))
            pooled = states.last_hidden_state.mean(dim=1).cpu().numpy()
            means.update(zip(batch, pooled, strict=True))
        vectors = np.array([means[row] for row in range(len(texts))])
        if not np.isfinite(vectors).all():
            raise InputError(f"{self.model.folder} gave NaN or infinity. Check its weights.")
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
