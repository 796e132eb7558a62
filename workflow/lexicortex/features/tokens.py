"""Sub-tokens, word by word."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lexicortex.errors import InputError

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


def tokenize_words(
    tokenizer: PreTrainedTokenizerBase, bins: Sequence[Sequence[str]]
) -> list[list[int]]:
    """Each TR's sub-tokens, with every word tokenised alone: no special token, no leading space."""
    vocabulary = sorted({word for words in bins for word in words})
    encoded = tokenizer(vocabulary, add_special_tokens=False)["input_ids"] if vocabulary else []
    tokens = _by_word(tokenizer, vocabulary, encoded)
    return [[token for word in words for token in tokens[word]] for words in bins]


def running_tokens(tokenizer: PreTrainedTokenizerBase, words: Sequence[str]) -> list[list[int]]:
    """Each word's sub-tokens as in running text: those that it adds after a word and a space.

    This needs no character offsets, which some tokenizers get wrong.
    """
    vocabulary = sorted(set(words))
    texts = [words[0], "a", *(f"a {word}" for word in vocabulary)]
    first, lead, *encoded = tokenizer(texts, add_special_tokens=False)["input_ids"]
    tokens = _by_word(tokenizer, vocabulary, [ids[len(lead) :] for ids in encoded])
    return [first, *(tokens[word] for word in words[1:])]


def _by_word(
    tokenizer: PreTrainedTokenizerBase, vocabulary: Sequence[str], encoded: Sequence[list[int]]
) -> dict[str, list[int]]:
    tokens = dict(zip(vocabulary, encoded, strict=True))
    if lost := [word for word, ids in tokens.items() if not ids]:
        raise InputError(
            f"The tokenizer of {tokenizer.name_or_path} gives no token for {lost[:5]!a}. "
            "Correct these words in the transcript, or check the model's tokenizer files."
        )
    return tokens
