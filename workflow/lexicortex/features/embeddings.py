"""Input embeddings (IE), as in section 4.1.1 of Liu & Kobayashi 2026."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from transformers import PreTrainedTokenizerBase

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.checkpoints import table_file, table_key
from lexicortex.features.tokens import tokenize_words


def read_embedding_table(folder: Path) -> torch.Tensor:
    """Map the embedding table into memory, and no other weight."""
    path = table_file(folder)
    if path.suffix == ".safetensors":
        with safe_open(path, framework="pt") as weights:
            return weights.get_tensor(table_key(folder, weights.keys()))
    state = torch.load(path, map_location="cpu", weights_only=True)
    return state[table_key(folder, state)]


def input_embeddings(
    table: torch.Tensor, tokenizer: PreTrainedTokenizerBase, bins: Sequence[Sequence[str]]
) -> FloatArray:
    """Average the table's rows over the sub-tokens of each TR's words.

    A TR with no words gets the embedding of one special token: CLS, or else EOS, or else PAD.

    Returns
    -------
    array of shape (n_trs, n_dimensions)
    """
    specials = (tokenizer.cls_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id)
    silence = next((token for token in specials if token is not None), None)
    if silence is None:
        raise InputError(f"{tokenizer.name_or_path} has no CLS, EOS or PAD token for silent TRs.")
    tokens = tokenize_words(tokenizer, bins)
    return np.array([table[ids or [silence]].float().mean(dim=0).numpy() for ids in tokens])
