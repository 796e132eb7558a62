"""One language model, which loads each of its parts when that is first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import safe_open

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.audio_states import SPEECH_MODELS
from lexicortex.features.checkpoints import table_file, table_key
from lexicortex.features.embeddings import InputEmbeddings
from lexicortex.features.hidden_states import HiddenStates
from lexicortex.features.in_context import StatesInContext
from lexicortex.features.network import (
    check_finite,
    load_network,
    not_causal,
    open_config,
    sizes_of,
    text_config,
)
from lexicortex.features.outline import outline_network, try_pass
from lexicortex.features.stored import StoryFeatures
from lexicortex.features.tokens import running_tokens, tokenize_words


class LanguageModel:
    """The features of a Hugging Face text model in a local folder.

    With a seed as ``untrained``, random weights take the place of the model's.
    """

    def __init__(
        self, folder: str | Path, dtype: str = "float32", untrained: int | None = None
    ) -> None:
        self.folder, self.dtype, self.untrained = Path(folder), dtype, untrained
        self.config = open_config(self.folder)
        if self.config.model_type in SPEECH_MODELS:
            raise InputError(
                f"models: {folder} is a {self.config.model_type} model, which takes no tokens. "
                "Give it the representation audio."
            )
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False
            )
        except Exception as error:  # tokenizers raises no narrower kind
            raise InputError(
                f"models: {folder} has no tokenizer that can be loaded. {str(error).strip()}"
            ) from error
        # Without its files, a tokenizer loads with special tokens alone, and knows no word.
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids) + 1:
            raise InputError(f"models: {folder} has no tokenizer. Save the tokenizer there too.")

    @cached_property
    def outline(self) -> transformers.PreTrainedModel:
        """The network without weights."""
        return outline_network(self.config, self.folder)

    @property
    def depth(self) -> int:
        return text_config(self.outline).num_hidden_layers

    def check_states(self, *, with_layers: bool = False) -> None:
        try_pass(self.outline, self.folder, with_layers=with_layers)

    def check_predicts(self) -> None:
        """Refuse a model whose config shows that it does not predict the next token."""
        kind, config = type(self.config), self.config
        is_masked = kind in transformers.MODEL_FOR_MASKED_LM_MAPPING
        is_masked &= not (getattr(config, "is_decoder", False) or getattr(config, "causal", False))
        is_known = kind in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        if is_masked or config.is_encoder_decoder or not is_known:
            raise not_causal(self.folder)

    def check_words(self, words: Sequence[str]) -> None:
        """Refuse a model that cannot read these, without loading its weights."""
        n_rows = len(self.outline.get_input_embeddings().weight)
        alone = tokenize_words(self.tokenizer, [words])
        if (last := max(map(max, [*alone, *running_tokens(self.tokenizer, words)]))) >= n_rows:
            raise InputError(
                f"models: the tokenizer of {self.folder} gives token {last:,}, but the model has "
                f"{n_rows:,}. Save the model's own tokenizer there."
            )

    @cached_property
    def table(self) -> torch.Tensor:
        """The embedding table. A trained model's is mapped into memory, with no other weight."""
        if self.untrained is None and (path := table_file(self.folder)).suffix == ".safetensors":
            with safe_open(path, framework="pt") as weights:
                if key := table_key(self.folder, weights.keys()):
                    return weights.get_tensor(key)
        elif self.untrained is None:
            state = torch.load(path, map_location="cpu", weights_only=True)
            if key := table_key(self.folder, state):
                return state[key]
        return self.network.get_input_embeddings().weight.detach().cpu()

    @cached_property
    def network(self) -> transformers.PreTrainedModel:
        return load_network(self.folder, self.dtype, self.untrained)

    @cached_property
    def predictor(self) -> transformers.PreTrainedModel:
        """The network with the head that predicts the next token."""
        self.check_predicts()
        return load_network(self.folder, self.dtype, self.untrained, with_head=True)

    def extract(self, representation: str, bins: Sequence[Sequence[str]]) -> StoryFeatures:
        """The ``ie`` or ``hs`` features of a story, from the words of each TR."""
        kinds = {own.name: own for own in (InputEmbeddings(), HiddenStates())}
        return kinds[representation].extract(self, bins)

    def in_context(
        self, words: Sequence[str], positions: Sequence[float] | FloatArray, **settings: Any
    ) -> StoryFeatures:
        """`StatesInContext` with these settings, at TRs.

        ``positions`` are in TRs, as `Timing.positions` gives them.
        """
        kind = StatesInContext(**settings)
        return kind.resampled(kind.extract(self, words), np.asarray(positions))

    def features(
        self, values: FloatArray, bins: Sequence[Sequence[str]], layers: Sequence[int] = ()
    ) -> StoryFeatures:
        """``values`` has a row for each bin of words, and then one for silence."""
        check_finite(values, self.folder, self.dtype)
        n_tokens = np.array([len(ids) for ids in tokenize_words(self.tokenizer, bins)])
        sizes = sizes_of(text_config(self.outline))
        return StoryFeatures(values[:-1], values[-1], n_tokens, sizes, layers)

    def at_words(
        self, values: FloatArray, words: Sequence[str], layers: Sequence[int] = ()
    ) -> StoryFeatures:
        """``values`` has a row for each word, and silence is zero."""
        with_silence = np.vstack([values, np.zeros_like(values[:1])])
        return self.features(with_silence, [[word] for word in words], layers)
