"""Train the three systems. Each is given the training and validation images, and no others."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from lexicortex.arrays import IntArray
from lexicortex.arrays.seeds import named_generator
from lexicortex.captioning.captioner import Captioner
from lexicortex.captioning.data.image_sets import ImageSet
from lexicortex.captioning.models.choosing import choose_search
from lexicortex.captioning.models.networks import Decoder, Encoder
from lexicortex.captioning.models.prediction_errors import PredictionErrors
from lexicortex.captioning.models.reranking import Reranker
from lexicortex.captioning.models.ridge_encoder import fit_ridge
from lexicortex.captioning.models.training import Part, train
from lexicortex.captioning.models.vocabulary import Vocabulary
from lexicortex.errors import InputError
from lexicortex.hardware.tensors import best_device
from lexicortex.settings.captioning import Captioning

type Codes = Callable[[IntArray], Tensor]
"""What a decoder is given for some training captions, in the shape (n_captions, n_dimensions)."""


def train_system(
    system: str, training: ImageSet, validation: ImageSet, settings: Captioning, seed: int
) -> tuple[Captioner, pd.DataFrame]:
    """Train ``end_to_end``, ``paper`` or ``improved``, and list the searches that it tried."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        trainer = Trainer(system, training, validation, settings, seed)
        getattr(trainer, system)()
    model, exact = trainer.model, system == "paper" or settings.improved.inputs == "exact"
    return model, choose_search(model, validation, settings.beams, try_rescaling=exact)


class Trainer:
    """An untrained captioner, with a method that trains it as each system."""

    def __init__(
        self, system: str, training: ImageSet, validation: ImageSet, settings: Captioning, seed: int
    ) -> None:
        self.training, self.validation, self.settings = training, validation, settings
        self.rng = named_generator(seed, system)
        encoder, decoder = settings.encoder, settings.decoder
        centre, spread = np.zeros(decoder.hidden_size, np.float32), 1.0
        if system != "end_to_end":
            centre = training.embeddings.mean(axis=0, dtype=np.float64).astype(np.float32)
            spread = float((training.embeddings - centre).std())
            if np.ptp(training.targets, axis=0).max() < 1e-6:
                raise InputError("All training images have the same captions. Check their table.")
        hidden = [] if system == "improved" else [encoder.hidden_size] * encoder.layers
        sizes = [training.responses.shape[1], *hidden, len(centre)]
        words = Vocabulary.from_captions(training.captions, decoder.min_count)
        networks = (
            Encoder(sizes, encoder.dropout),
            Decoder(len(centre), len(words.tokens), decoder.hidden_size, decoder.dropout),
        )
        first, second = (network.to(best_device()).eval() for network in networks)
        self.model = Captioner(first, second, words, centre, spread)

    def end_to_end(self) -> None:
        """Both networks learn from the captions' likelihood alone."""
        responses = self.model.tensor(self.training.responses)

        def codes(captions: IntArray) -> Tensor:
            images, owners = np.unique(self.training.owners[captions], return_inverse=True)
            return self.model.encoder(responses[images])[owners]

        self.fit_decoder(codes, with_encoder=True)

    def paper(self) -> None:
        """The encoder learns the embeddings, and the decoder each caption from its own."""
        self.fit_encoder()
        self.fit_decoder(self.exact_codes())

    def improved(self) -> None:
        """Ridge predicts the embeddings, and the decoder learns from codes as poor as those."""
        model, training = self.model, self.training
        targets = model.code_of(training.targets)
        weights, bias, left_out = fit_ridge(training.responses, targets, self.rng)
        model.encoder.load_state_dict(
            {"0.weight": model.tensor(weights), "0.bias": model.tensor(bias)}
        )
        errors, owners = PredictionErrors(targets, left_out), training.owners
        match self.settings.improved.inputs:
            case "exact":
                self.fit_decoder(self.exact_codes())
            case "out_of_fold":
                self.fit_decoder(lambda rows: model.tensor(left_out[owners[rows]]))
            case "noisy":
                self.fit_decoder(lambda rows: model.tensor(errors.draw(owners[rows], self.rng)))
        if self.settings.improved.rerank:
            model.reranker = Reranker(errors.keys(), training.references)

    def exact_codes(self) -> Codes:
        codes = self.model.tensor(self.model.code_of(self.training.embeddings))
        return lambda rows: codes[rows]

    def fit_encoder(self) -> None:
        model = self.model
        responses = model.tensor(self.training.responses)
        targets = model.tensor(model.code_of(self.training.targets))
        expected = model.code_of(self.validation.targets)
        train(
            [(model.encoder, self.settings.encoder)],
            lambda images: functional.mse_loss(model.encoder(responses[images]), targets[images]),
            lambda: float(np.mean((model.encode(self.validation.responses) - expected) ** 2)),
            len(responses),
            self.rng,
        )

    def fit_decoder(self, codes: Codes, *, with_encoder: bool = False) -> None:
        """The epoch that is kept has the least perplexity on the validation images' responses."""
        model, training, validation = self.model, self.training, self.validation
        tokens = torch.as_tensor(model.vocabulary.encode(training.captions), device=best_device())

        def batch_loss(images: IntArray) -> Tensor:
            rows = np.flatnonzero(np.isin(training.owners, images))
            return model.decoder.surprise(codes(rows), tokens[rows]).mean()

        def perplexity() -> float:
            predicted = model.encode(validation.responses)
            return model.perplexity(predicted[validation.owners], validation.captions)

        parts: list[Part] = [(model.encoder, self.settings.encoder)] if with_encoder else []
        parts.append((model.decoder, self.settings.decoder))
        train(parts, batch_loss, perplexity, len(training.images), self.rng)
