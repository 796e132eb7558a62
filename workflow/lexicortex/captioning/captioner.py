"""A trained system, from responses to captions, and its file."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from lexicortex.arrays import FloatArray, column_blocks, unit_rows
from lexicortex.captioning.models.networks import Decoder, Encoder
from lexicortex.captioning.models.reranking import Reranker
from lexicortex.captioning.models.search import beam_search
from lexicortex.captioning.models.vocabulary import PAD, Vocabulary
from lexicortex.errors import InputError
from lexicortex.hardware.tensors import best_device
from lexicortex.storage.hdf5 import create_stored, open_stored

CAPTIONS_PER_BATCH = 256


@dataclass(frozen=True)
class Search:
    """How captions are found for a code, and how one of them is chosen.

    Attributes
    ----------
    beams : 1 is greedy search
    rescale : whether a code is first given the length of a caption's, as predictions are shorter
    per_word : whether captions are ranked by their mean log probability, and not by its sum
    rerank : the weight that agreement with the predicted embedding has beside that
    """

    beams: int = 1
    rescale: bool = False
    per_word: bool = False
    rerank: float = 0.0


@dataclass(frozen=True)
class Candidates:
    """The captions found for each code, with arrays of shape (n_codes, beams) about them."""

    texts: list[list[str]]
    log_probability: FloatArray
    lengths: FloatArray
    agreement: FloatArray

    def best(self, search: Search) -> list[int]:
        likelihood = self.log_probability / (self.lengths if search.per_word else 1)
        return (likelihood + search.rerank * self.agreement).argmax(axis=1).tolist()


@dataclass
class Captioner:
    """An encoder and a decoder. An embedding is ``centre + spread * code``."""

    encoder: Encoder
    decoder: Decoder
    vocabulary: Vocabulary
    centre: FloatArray
    spread: float
    search: Search = field(default_factory=Search)
    reranker: Reranker | None = None

    def caption(self, responses: FloatArray) -> list[str]:
        """A caption for each row of z-scored responses, of shape (n_images, n_voxels)."""
        return self.decode(self.encode(responses))

    def encode(self, responses: FloatArray) -> FloatArray:
        """The predicted codes, in the shape (n_images, n_dimensions)."""
        if responses.shape[1:] != (self.encoder.sizes[0],) or not np.isfinite(responses).all():
            raise InputError(
                f"The responses have the shape {responses.shape}. Expected finite numbers, in a "
                f"column for each of the {self.encoder.sizes[0]} voxels that were trained on."
            )
        with torch.no_grad():
            return self.encoder(self.tensor(responses)).cpu().numpy()

    def code_of(self, embeddings: FloatArray) -> FloatArray:
        return (embeddings - self.centre) / self.spread

    def decode(self, codes: FloatArray) -> list[str]:
        found = self.candidates(codes, self.search)
        return [texts[i] for texts, i in zip(found.texts, found.best(self.search), strict=True)]

    def candidates(self, codes: FloatArray, search: Search) -> Candidates:
        tokens, scores = beam_search(self.decoder, self._inputs(codes, search), search.beams)
        texts = [[self.vocabulary.decode(ids) for ids in own] for own in tokens.tolist()]
        agreement = np.zeros_like(scores)
        if self.reranker and search.rerank and search.beams > 1:
            agreement = self.reranker.agreement(codes, texts)
        return Candidates(texts, scores, np.maximum((tokens != PAD).sum(axis=2), 1), agreement)

    def perplexity(self, codes: FloatArray, captions: Sequence[str]) -> float:
        """Of captions given a code each, over their words and end tokens."""
        inputs = self._inputs(codes, self.search)
        tokens = torch.as_tensor(self.vocabulary.encode(captions), device=inputs.device)
        blocks = column_blocks(len(tokens), CAPTIONS_PER_BATCH)
        with torch.no_grad():
            surprise = torch.cat([self.decoder.surprise(inputs[b], tokens[b]) for b in blocks])
        return surprise.mean().exp().item()

    def tensor(self, values: FloatArray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.decoder.word_bias.device)

    def save(self, path: str | Path) -> None:
        """Write an HDF5 file of arrays and text, which holds no code."""
        with create_stored(path, "captioner") as file:
            file.attrs.update(encoder=self.encoder.sizes, decoder=self.decoder.sizes)
            file.attrs.update(spread=self.spread, search=json.dumps(asdict(self.search)))
            file["words"], file["centre"] = self.vocabulary.words, self.centre
            for name, weight in _both(self.encoder, self.decoder).state_dict().items():
                file[f"weights/{name}"] = weight.cpu().numpy()
            if self.reranker and self.search.rerank:
                file["training_keys"] = self.reranker.keys
                file["training_captions"] = json.dumps(self.reranker.references)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with open_stored(path, "captioner") as file:
            encoder = Encoder(file.attrs["encoder"].tolist())
            decoder = Decoder(*file.attrs["decoder"].tolist())
            weights = {name: torch.from_numpy(w[:]) for name, w in file["weights"].items()}
            _both(encoder, decoder).to(best_device()).eval().load_state_dict(weights)
            reranker = None
            if "training_keys" in file:
                captions = json.loads(file["training_captions"][()])
                reranker = Reranker(file["training_keys"][:], captions)
            vocabulary, spread = Vocabulary(file["words"].asstr()), float(file.attrs["spread"])
            search = Search(**json.loads(file.attrs["search"]))
            return cls(encoder, decoder, vocabulary, file["centre"][:], spread, search, reranker)

    def _inputs(self, codes: FloatArray, search: Search) -> Tensor:
        return self.tensor(
            unit_rows(codes) * math.sqrt(codes.shape[1]) if search.rescale else codes
        )


def _both(encoder: Encoder, decoder: Decoder) -> nn.ModuleDict:
    return nn.ModuleDict({"encoder": encoder, "decoder": decoder})
