"""One language model, which loads each of its parts when that is first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
import transformers

from lexicortex.errors import InputError
from lexicortex.features.embeddings import input_embeddings, read_embedding_table
from lexicortex.features.hidden_states import hidden_states, load_network
from lexicortex.features.stored import StoryFeatures
from lexicortex.features.tokens import tokenize_words

ARCHITECTURE = {
    "layers": "num_hidden_layers",
    "hidden_size": "hidden_size",
    "heads": "num_attention_heads",
}


class LanguageModel:
    """The features of a Hugging Face text model in a local folder."""

    def __init__(self, folder: str | Path, dtype: str = "float32") -> None:
        self.folder, self.dtype = Path(folder), dtype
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
        return read_embedding_table(self.folder)

    @cached_property
    def network(self) -> transformers.PreTrainedModel:
        return load_network(self.folder, self.dtype)

    def extract(self, representation: str, bins: Sequence[Sequence[str]]) -> StoryFeatures:
        """The ``ie`` or ``hs`` features of a story, from the words of each TR."""
        n_tokens = np.array([len(ids) for ids in tokenize_words(self.tokenizer, bins)])
        with_silence = [*bins, []]
        if representation == "ie":
            values = input_embeddings(self.table, self.tokenizer, with_silence)
        else:
            values = hidden_states(self.network, self.tokenizer, with_silence)
        if not np.isfinite(values).all():
            raise InputError(
                f"{self.folder} gave NaN or infinity in {self.dtype}. Check its weights."
            )
        sizes = {name: getattr(self.config, key, 0) for name, key in ARCHITECTURE.items()}
        return StoryFeatures(values[:-1], values[-1], n_tokens, sizes)
