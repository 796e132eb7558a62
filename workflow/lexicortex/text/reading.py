"""A language model that follows the texts of a beam, and reads each new word once."""

from collections.abc import Sequence

import numpy as np
import torch

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.errors import InputError
from lexicortex.features.context import Reader, start_tokens
from lexicortex.features.language_model import LanguageModel
from lexicortex.features.network import text_stack
from lexicortex.features.tokens import running_tokens
from lexicortex.hardware.tensors import linear
from lexicortex.text.branches import Branches
from lexicortex.text.vocabulary import Vocabulary, word_head, word_tokens

TOKENS_PER_WORD, MOST_CONTEXT = 1.2, 200
COMMON = 0.002
"""A word with a smaller share of the training stories is proposed less, in proportion. A scan can
tell its topic, but seldom which of many rare words it was."""


def new_branches(model: LanguageModel, layers: Sequence[int]) -> Branches:
    return Branches(text_stack(model.predictor), start_tokens(model.tokenizer)[0], layers)


class BeamReading:
    """A `Reading` whose states are those of ``layers`` side by side.

    As in training, it reads windows of about ``context`` tokens, which overlap by a quarter.
    """

    def __init__(
        self, model: LanguageModel, vocabulary: Vocabulary, layers: Sequence[int], context: int
    ) -> None:
        self.tokens = word_tokens(model, vocabulary.words)
        self._head, shares = (
            word_head(model, vocabulary.words),
            vocabulary.counts / vocabulary.counts.sum(),
        )
        self._bias = (vocabulary.bias + np.log(np.minimum(shares / COMMON, 1))).astype(np.float32)
        self._size = min(max(round(context / TOKENS_PER_WORD), 4), MOST_CONTEXT)
        self._branches = new_branches(model, layers)

    def first_word(self, n_words: int) -> int:
        """That at which the window begins, for a text of this length."""
        repeated = self._size // 4
        step = self._size - repeated
        return max((n_words - repeated) // step * step, 0)

    def context(self, text: IntArray) -> list[int]:
        return [token for word in text[self.first_word(len(text)) :] for token in self.tokens[word]]

    def predict(self, texts: IntArray) -> FloatArray:
        if self.first_word(n_words := texts.shape[1]) > self.first_word(n_words - 1):
            self._branches.restart([*map(self.context, texts)])
        return self.from_last(self._branches.last)

    def from_last(self, last: torch.Tensor) -> FloatArray:
        logits = linear(last.to(self._head.device), self._head).float().cpu()
        return (logits + torch.from_numpy(self._bias)).log_softmax(dim=1).numpy()

    def try_words(self, texts: IntArray, parents: IntArray, words: IntArray) -> FloatArray:
        return self._branches.extend(parents, [self.tokens[word] for word in words])

    def keep(self, chosen: IntArray) -> None:
        self._branches.keep(chosen)


def check_branches(model: LanguageModel, layers: Sequence[int]) -> None:
    """Refuse a model whose states from a shared cache are not those of each text alone."""
    first, second, third = word_tokens(model, ["one", "two", "three"])
    expected = Reader(text_stack(model.predictor), model.tokenizer).word_states(
        ["a", "two", "three"], layers
    )
    try:
        branches, start = new_branches(model, layers), running_tokens(model.tokenizer, ["a"])[0]
        branches.restart([first, start])
        branches.extend(np.array([0, 1, 1]), [second, first, second])
        branches.keep(np.array([2, 0]))
        error = np.linalg.norm(branches.extend(np.array([1, 0]), [first, third])[1] - expected[2])
    except Exception:  # each architecture fails in its own way
        error = np.inf
    if not error <= torch.finfo(model.predictor.dtype).eps ** 0.5 * np.linalg.norm(expected[2]):
        raise InputError(
            f"text: a {model.config.model_type} model cannot share its key-value cache among "
            "texts. Use one such as GPT-2 or Llama."
        )
