"""Input embeddings (IE), as in section 4.1.1 of Liu & Kobayashi 2026."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lexicortex.errors import InputError
from lexicortex.features.representation import Representation
from lexicortex.features.stored import StoryFeatures
from lexicortex.features.tokens import tokenize_words

if TYPE_CHECKING:
    from lexicortex.features.language_model import LanguageModel


class InputEmbeddings(Representation):
    """The mean of the embedding table's rows, over the sub-tokens of each TR's words.

    A TR with no words gets the embedding of one special token: CLS, or else EOS, or else PAD.
    """

    name = "ie"
    needs_network = False

    def extract(self, model: LanguageModel, text: Sequence[Sequence[str]]) -> StoryFeatures:
        tokenizer = model.tokenizer
        specials = (tokenizer.cls_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id)
        silence = next((token for token in specials if token is not None), None)
        if silence is None:
            raise InputError(f"{model.folder} has no CLS, EOS or PAD token for silent TRs.")
        tokens = tokenize_words(tokenizer, [*text, []])
        means = [model.table[ids or [silence]].float().mean(dim=0).numpy() for ids in tokens]
        return model.features(np.array(means), text)
