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
from lexicortex.features.checkpoints import table_file, table_key
from lexicortex.features.embeddings import InputEmbeddings
from lexicortex.features.hidden_states import HiddenStates
from lexicortex.features.in_context import StatesInContext
from lexicortex.features.network import load_network
from lexicortex.features.stored import StoryFeatures
from lexicortex.features.tokens import tokenize_words

ARCHITECTURE = {
    "layers": "num_hidden_layers",
    "hidden_size": "hidden_size",
    "heads": "num_attention_heads",
}


class LanguageModel:
    """The features of a Hugging Face text model in a local folder.

    With a seed as ``untrained``, random weights take the place of the model's.
    """

    def __init__(
        self, folder: str | Path, dtype: str = "float32", untrained: int | None = None
    ) -> None:
        self.folder, self.dtype, self.untrained = Path(folder), dtype, untrained
        if not self.folder.is_dir():
            raise InputError(
                f"The model's folder {folder} is gone. To fetch it again, add "
                "`--forcerun fetch_model` to the command."
            )
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        # Without its files, a tokenizer loads with special tokens alone, and knows no word.
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise InputError(f"models: {folder} has no tokenizer. Save the tokenizer there too.")

    @cached_property
    def table(self) -> torch.Tensor:
        """The embedding table. A trained model's is mapped into memory, with no other weight."""
        if self.untrained is not None:
            return self.network.get_input_embeddings().weight.detach().cpu()
        if (path := table_file(self.folder)).suffix == ".safetensors":
            with safe_open(path, framework="pt") as weights:
                return weights.get_tensor(table_key(self.folder, weights.keys()))
        state = torch.load(path, map_location="cpu", weights_only=True)
        return state[table_key(self.folder, state)]

    @cached_property
    def network(self) -> transformers.PreTrainedModel:
        return load_network(self.folder, self.dtype, self.untrained)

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
        if not np.isfinite(values).all():
            raise InputError(
                f"{self.folder} gave NaN or infinity in {self.dtype}. Check its weights."
            )
        n_tokens = np.array([len(ids) for ids in tokenize_words(self.tokenizer, bins)])
        sizes = {name: getattr(self.config, key, 0) for name, key in ARCHITECTURE.items()}
        return StoryFeatures(values[:-1], values[-1], n_tokens, sizes, layers)
