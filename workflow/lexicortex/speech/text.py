"""A transcript's words, and the chunk of audio that each belongs to."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from lexicortex.arrays import IntArray
from lexicortex.errors import InputError
from lexicortex.stimulus.spelling import letters

MIN_SIMILARITY = 0.45
"""Unrelated English texts share about a quarter of their letters in order."""
CONTEXT = 300
"""Letters on each side of a chunk that are matched along with it."""
CLEAR_GAIN = 20
"""Enough for a chunk with a voice, however much Whisper adds in a loop."""
CLOSE_MATCH, LEAST_GAIN = 1.3, 8
"""What a chunk with no voice must gain, for each letter and in all."""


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


def deal_words(
    words: Sequence[str], heard: Sequence[str], voiceless: Collection[int] = ()
) -> list[list[str]]:
    """Give each chunk its part of a transcript, by matching letters with the chunk's heard text.

    Every word goes to exactly one chunk, in order. Letters match where whole words may not, as in
    names, and in languages without spaces. A chunk gets none if the transcript lacks what is heard
    in it, as with a song. One of the ``voiceless`` chunks must match closely.
    """
    written, spoken = [letters(word) for word in words], [letters(text) for text in heard]
    text = "".join(written)
    chunks = _in_transcript(text, spoken, voiceless)
    speech = [own for n, own in enumerate(spoken) if n in chunks or n not in voiceless]
    similarity = Levenshtein.normalized_similarity(text, "".join(speech)) if chunks else 0
    if similarity < MIN_SIMILARITY:
        raise InputError(
            f"only {similarity:.0%} of the transcript matches what Whisper hears, which begins "
            f"{' '.join(heard).strip()[:60]!r}. Check that it is this recording's whole text, and "
            "check transcription.language. If both are right, try a larger transcription.model."
        )
    lengths = np.array([len(word) for word in written])
    in_written, in_spoken = _corners(text, "".join(spoken[number] for number in chunks))
    positions = np.interp(lengths.cumsum() - lengths / 2, in_written, in_spoken)
    ends = np.cumsum([len(spoken[number]) for number in chunks])
    dealt: list[list[str]] = [[] for _ in heard]
    for word, place in zip(words, np.searchsorted(ends, positions), strict=True):
        dealt[chunks[place]].append(word)
    return dealt


def not_spoken(words: Sequence[str], seconds: float) -> InputError:
    return InputError(
        f"{len(words)} words from {' '.join(words[:8])!r} on fall within {seconds:.0f} s. "
        "Remove any passage that is not spoken."
    )


def _in_transcript(text: str, spoken: Sequence[str], voiceless: Collection[int]) -> list[int]:
    """The chunks that account for letters of the text which the chunks around them do not.

    A chunk's gain is the edits that it saves against being inserted whole: two for a letter that
    matches, and one for a letter that stands for another. What Whisper makes up gains nearly none.
    """
    in_written, in_spoken = _corners(text, "".join(spoken))
    edges = np.interp(np.cumsum([0, *map(len, spoken)]), in_spoken, in_written).round().astype(int)
    edges[[0, -1]] = 0, len(text)
    kept = {number for number, own in enumerate(spoken) if own and number not in voiceless}

    def gain(number: int) -> int:
        first = int(np.searchsorted(edges[1:], edges[number] - CONTEXT))
        stop = int(np.searchsorted(edges[:-1], edges[number + 1] + CONTEXT))
        without, within = (
            Levenshtein.distance(
                text[edges[first] : edges[stop]],
                "".join(spoken[n] for n in range(first, stop) if n in chosen),
            )
            for chosen in (kept - {number}, kept | {number})
        )
        return without + len(spoken[number]) - within

    # The longest goes first: by chance, it may match all the letters of a short neighbour.
    for number in sorted(kept, key=lambda n: -len(spoken[n])):
        if gain(number) < min(len(spoken[number]) / 2, CLEAR_GAIN):
            kept.remove(number)
    for number in sorted(voiceless):
        if gain(number) >= max(CLOSE_MATCH * len(spoken[number]), LEAST_GAIN):
            kept.add(number)
    return sorted(kept)


def _corners(written: str, spoken: str) -> IntArray:
    """Places in the two texts that correspond, in the shape (2, n_places)."""
    blocks = Levenshtein.opcodes(written, spoken)
    return np.transpose([(0, 0), *((block.src_end, block.dest_end) for block in blocks)])
