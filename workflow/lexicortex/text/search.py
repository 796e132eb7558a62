"""A beam search for the words that a language model expects and a scan supports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from lexicortex.arrays import FloatArray, IntArray

if TYPE_CHECKING:
    from lexicortex.text.evidence import Evidence, Footprint
    from lexicortex.text.vocabulary import Vocabulary

LEAST_RATIO = 1e-3
"""Of a proposed word's probability to the likeliest word's."""
RECENT_WORDS, REPETITION = 40, 2.0
"""Each of `_repeats` costs a word so many nats. The scan alone would have one word said forever."""


class Reading(Protocol):
    """A language model that follows the texts of a beam. Words are numbers in the vocabulary."""

    def predict(self, texts: IntArray) -> FloatArray:
        """The log probability of each word after each text."""

    def try_words(self, texts: IntArray, parents: IntArray, words: IntArray) -> FloatArray:
        """The states of each of some words, after the text of its parent."""

    def keep(self, chosen: IntArray) -> None:
        """Some of what was tried are now the texts."""


@dataclass(frozen=True)
class Search:
    """Its settings, which config/README.md describes."""

    beam: int = 24
    extensions: int = 3
    lm_weight: float = 0.2


def search(
    own: Search,
    reading: Reading,
    evidence: Evidence,
    vocabulary: Vocabulary,
    residual: FloatArray,
    footprints: Iterable[Footprint],
) -> IntArray:
    """The best text, with a word for each footprint.

    Every word of the vocabulary is first scored by its mean states, which needs no pass. Only the
    most promising are then read in their context.
    """
    typical = evidence.effects(vocabulary.states)
    overlaps = (typical @ typical.transpose(0, 2, 1)).reshape(len(typical), -1)
    typical = typical.reshape(len(typical), -1)
    usual = RECENT_WORDS * vocabulary.counts / vocabulary.counts.sum()
    texts, scores = np.zeros((1, 0), int), np.zeros(1)
    left, first = residual[None, :0], 0
    for start, shares in footprints:
        left, first = _moved(left, first, residual, start, len(shares)), start
        prior = reading.predict(texts)
        allowed = prior > prior.max(axis=1, keepdims=True) + np.log(LEAST_RATIO)
        prior = own.lm_weight * (prior - REPETITION * _repeats(texts, usual))
        guess = (shares.T @ left).reshape(len(left), -1) @ typical.T
        guess -= overlaps @ (shares.T @ shares).ravel() / 2
        promise = np.where(allowed, scores[:, None] + prior + guess, -np.inf)
        parents, words = np.divmod(_best(promise.ravel(), own.beam * own.extensions), len(typical))

        added = shares @ evidence.effects(reading.try_words(texts, parents, words))
        gain = np.einsum("ctk,ctk->c", left[parents] - added / 2, added)
        reading.keep(
            chosen := _best(tried := scores[parents] + prior[parents, words] + gain, own.beam)
        )
        texts = np.column_stack([texts[parents[chosen]], words[chosen]])
        scores, left = tried[chosen], left[parents[chosen]] - added[chosen]
    return texts[0]


def _moved(left: FloatArray, first: int, residual: FloatArray, start: int, size: int) -> FloatArray:
    """Each text's residuals in the rows from ``start`` on. No word has touched the new ones."""
    kept = left[:, start - first :][:, :size]
    new = residual[start + kept.shape[1] : start + size]
    return np.concatenate([kept, np.broadcast_to(new, (len(left), *new.shape))], axis=1)


def _repeats(texts: IntArray, usual: FloatArray) -> FloatArray:
    """How much more often each text has lately had each word than is usual.

    A word that would repeat a recent pair of words counts once more.
    """
    recent, counts = texts[:, -RECENT_WORDS:], np.zeros((len(texts), len(usual)), np.float32)
    np.add.at(counts, (np.arange(len(texts))[:, None], recent), 1)
    counts = np.maximum(counts - usual, 0)
    rows, places = np.nonzero(recent[:, :-1] == recent[:, -1:])
    np.add.at(counts, (rows, recent[rows, places + 1]), 1)
    return counts


def _best(scores: FloatArray, n: int) -> IntArray:
    """The places of at most ``n`` finite scores, from the highest."""
    places = np.argpartition(-scores, n)[:n] if n < len(scores) else np.arange(len(scores))
    places = places[np.isfinite(scores[places])]
    return places[np.argsort(-scores[places], kind="stable")]
