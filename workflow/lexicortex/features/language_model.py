"""One language model, which loads each of its parts when that is first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.errors import InputError
from lexicortex.features.context import Reader
from lexicortex.features.embeddings import input_embeddings, read_embedding_table
from lexicortex.features.hidden_states import hidden_states
from lexicortex.features.network import load_network
from lexicortex.features.stored import StoryFeatures
from lexicortex.features.tokens import tokenize_words
from lexicortex.stimulus.timing import resample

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
        if self.untrained is None:
            return read_embedding_table(self.folder)
        return self.network.get_input_embeddings().weight.detach().cpu()

    @cached_property
    def network(self) -> transformers.PreTrainedModel:
        return load_network(self.folder, self.dtype, self.untrained)

    def extract(self, representation: str, bins: Sequence[Sequence[str]]) -> StoryFeatures:
        """The ``ie`` or ``hs`` features of a story, from the words of each TR."""
        n_tokens = np.array([len(ids) for ids in tokenize_words(self.tokenizer, bins)])
        with_silence = [*bins, []]
        if representation == "ie":
            values = input_embeddings(self.table, self.tokenizer, with_silence)
        else:
            values = hidden_states(self.network, self.tokenizer, with_silence)
        return self._features(values, n_tokens)

    def in_context(
        self,
        words: Sequence[str],
        positions: Sequence[float] | FloatArray,
        *,
        layers: Sequence[int | str] = (),
        resampling: str = "lanczos",
        **reading: Any,
    ) -> StoryFeatures:
        """Some layers' states of a story's words, side by side, and resampled to TRs.

        ``positions`` are in TRs, as `Timing.positions` gives them. With no ``layers``, that at two
        thirds of the depth is taken. `Reader.word_states` describes the other arguments.
        """
        chosen, at = self._layers(layers), np.asarray(positions)
        states = Reader(self.network, self.tokenizer).word_states(words, chosen, **reading)
        # The filter reaches three rows past the last word, and the row after those is silent.
        values = resample(at, states, int(at.max()) + 5, resampling).astype(np.float32)
        counts = [[len(ids)] for ids in tokenize_words(self.tokenizer, [[w] for w in words])]
        n_tokens = resample(at, np.array(counts), len(values) - 1, "sum")[:, 0].astype(int)
        return self._features(values, n_tokens, chosen)

    def _layers(self, layers: Sequence[int | str]) -> list[int]:
        depth = self.config.num_hidden_layers
        if "all" in layers:
            return list(range(depth + 1))
        chosen = sorted(map(int, layers)) or [round(depth * 2 / 3)]
        if not 0 <= chosen[0] <= chosen[-1] <= depth:
            raise InputError(f"in_context: {self.folder} has layers 0 to {depth}, not {chosen}.")
        return chosen

    def _features(
        self, values: FloatArray, n_tokens: IntArray, layers: Sequence[int] = ()
    ) -> StoryFeatures:
        """The last row of ``values`` is that of silence."""
        if not np.isfinite(values).all():
            raise InputError(
                f"{self.folder} gave NaN or infinity in {self.dtype}. Check its weights."
            )
        sizes = {name: getattr(self.config, key, 0) for name, key in ARCHITECTURE.items()}
        return StoryFeatures(values[:-1], values[-1], n_tokens, sizes, layers)
