"""The words that a decoder can say."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from lexicortex.arrays import IntArray
from lexicortex.errors import InputError

SPECIAL = ("<pad>", "<start>", "<end>", "<unk>")
PAD, START, END, UNKNOWN = range(len(SPECIAL))
WORD = re.compile(r"\w+(?:['-]\w+)*")


def tokenize(caption: str) -> list[str]:
    """Lower-case words, without punctuation."""
    return WORD.findall(caption.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


class Vocabulary:
    """The four special tokens, then the words."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self.tokens = [*SPECIAL, *self.words]
        self._ids = {token: number for number, token in enumerate(self.tokens)}

    @classmethod
    def from_captions(cls, captions: Iterable[str], min_count: int) -> Self:
        counts = Counter(word for caption in captions for word in tokenize(caption))
        if not (words := sorted(word for word, count in counts.items() if count >= min_count)):
            raise InputError(
                f"No word appears {min_count} times in the training captions. "
                "Lower captioning.decoder.min_count."
            )
        return cls(words)

    def encode(self, captions: Sequence[str]) -> IntArray:
        """A row for each caption: the start, its words, the end, and padding."""
        rows = [[START, *(self._ids.get(w, UNKNOWN) for w in tokenize(c)), END] for c in captions]
        ids = np.full((len(rows), max(map(len, rows))), PAD)
        for padded, row in zip(ids, rows, strict=True):
            padded[: len(row)] = row
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        return " ".join(self.tokens[number] for number in ids if number > END)
