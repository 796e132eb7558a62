"""A transcript's words, and the chunk of audio that each belongs to."""

from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from lexicortex.errors import InputError
from lexicortex.stimulus.spelling import letters

MIN_SIMILARITY = 0.45
"""Unrelated English texts share about a quarter of their letters in order."""


def split_words(pieces: Iterable[str]) -> list[str]:
    """Join a piece with no letters, such as a dash, to the word before it, or else to the next."""
    words: list[str] = []
    for piece in pieces:
        if words and not (letters(piece) and letters(words[-1])):
            words[-1] += piece
        else:
            words.append(piece)
    return [word for word in words if letters(word)]


def split_punctuation(word: str) -> tuple[str, str]:
    """A word, and the punctuation at its end, which takes up the pause after it."""
    end = max(i for i, character in enumerate(word) if letters(character)) + 1
    return word[:end], word[end:]


def deal_words(words: Sequence[str], heard: Sequence[str]) -> list[list[str]]:
    """Give each chunk its part of a transcript, by matching letters with the chunk's heard text.

    Every word goes to exactly one chunk, in order. Letters match where whole words may not, as in
    names, and in languages without spaces.
    """
    written, spoken = [letters(word) for word in words], [letters(text) for text in heard]
    texts = "".join(written), "".join(spoken)
    if (similarity := Levenshtein.normalized_similarity(*texts)) < MIN_SIMILARITY:
        raise InputError(
            f"only {similarity:.0%} of the transcript matches what Whisper hears. Check that it is "
            "this recording's whole text, and check transcription.language."
        )
    blocks = Levenshtein.opcodes(*texts)
    corners = [(0, 0), *((block.src_end, block.dest_end) for block in blocks)]
    in_written, in_spoken = np.transpose(corners)
    lengths = np.array([len(word) for word in written])
    positions = np.interp(lengths.cumsum() - lengths / 2, in_written, in_spoken)
    chunks = [number for number, text in enumerate(spoken) if text]
    ends = np.cumsum([len(spoken[number]) for number in chunks])
    dealt: list[list[str]] = [[] for _ in heard]
    for word, place in zip(words, np.searchsorted(ends, positions), strict=True):
        dealt[chunks[place]].append(word)
    return dealt
