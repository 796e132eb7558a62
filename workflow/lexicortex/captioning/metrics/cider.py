"""CIDEr-D as a sparse product, quick enough to choose among thousands of captions.

This one serves choices on training and validation images. Reported scores are pycocoevalcap's.

For an n-gram seen ``c`` times in a caption and ``r`` times in a reference, CIDEr-D adds
``min(c, r) · r · idf²`` over the two norms. As ``min(c, r)`` counts the ``k ≥ 1`` that both reach,
that is a dot product over the pairs (n-gram, k).
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.captioning.models.vocabulary import tokenize

LONGEST, LENGTH_SPREAD = 4, 6.0
type Gram = tuple[str, ...]


class Cider:
    """Scores captions against the references of some images, which also set the n-grams' idf."""

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        counts = [[_count(caption) for caption in own] for own in references]
        spread = Counter(gram for own in counts for gram in set().union(*own))
        self._unseen = math.log(len(references))
        self._idf = {gram: self._unseen - math.log(n) for gram, n in spread.items()}
        self._columns: dict[tuple[Gram, int], int] = {}
        self._vectors, self._lengths = self._vectorize([c for own in counts for c in own], True)
        self._sizes = np.array([len(own) for own in references])
        self._rows = np.split(np.arange(self._sizes.sum()), self._sizes.cumsum()[:-1])

    def score(self, captions: Sequence[Sequence[str]], images: IntArray) -> FloatArray:
        """The mean score of each of several captions over several images, row by row.

        Parameters
        ----------
        captions : n_rows lists of n_captions
        images : array of shape (n_rows, n_images)

        Returns
        -------
        array of shape (n_rows, n_captions)
        """
        distinct = {text: row for row, text in enumerate({c: 0 for own in captions for c in own})}
        vectors, lengths = self._vectorize([_count(text) for text in distinct], False)
        scores = []
        for own, chosen in zip(captions, images, strict=True):
            rows = [distinct[text] for text in own]
            theirs = np.concatenate([self._rows[image] for image in chosen])
            overlap = _products(vectors[rows], self._vectors[theirs])
            gap = lengths[rows, None] - self._lengths[theirs]
            weights = np.repeat(1 / self._sizes[chosen], self._sizes[chosen]) / len(chosen)
            scores.append((overlap * np.exp(-(gap**2) / (2 * LENGTH_SPREAD**2))) @ weights)
        return np.array(scores) * 10 / LONGEST

    def score_each(self, captions: Sequence[Sequence[str]]) -> FloatArray:
        """`score`, with the captions of each image against that image's own references."""
        return self.score(captions, np.arange(len(self._rows))[:, None])

    def _vectorize(
        self, captions: Sequence[Counter[Gram]], reference: bool
    ) -> tuple[csr_array, IntArray]:
        values, columns, ends, lengths = [], [], [0], []
        for counts in captions:
            squares = [0.0] * (LONGEST + 1)
            for gram, count in counts.items():
                squares[len(gram)] += (count * self._idf.get(gram, self._unseen)) ** 2
            for gram, count in counts.items():
                weight = count * self._idf[gram] ** 2 if reference else 1
                for k in range(count):
                    if reference:
                        self._columns.setdefault((gram, k), len(self._columns))
                    if (column := self._columns.get((gram, k))) is not None:
                        values.append(weight / (math.sqrt(squares[len(gram)]) or 1))
                        columns.append(column)
            ends.append(len(values))
            lengths.append(sum(count for gram, count in counts.items() if len(gram) == 2))
        shape = (len(captions), len(self._columns))
        return csr_array((np.array(values), np.array(columns, int), ends), shape), np.array(lengths)


def _products(left: csr_array, right: csr_array) -> FloatArray:
    """``left @ right.T``, over the few columns that are in use, not the many that exist."""
    used, columns = np.unique(np.concatenate([left.indices, right.indices]), return_inverse=True)
    a, b = (
        csr_array((side.data, own, side.indptr), (side.shape[0], len(used)))
        for side, own in zip((left, right), np.split(columns, [left.nnz]), strict=True)
    )
    return (a @ b.T).toarray()


def _count(caption: str) -> Counter[Gram]:
    words = tokenize(caption)
    spans = ((i, i + n) for n in range(1, LONGEST + 1) for i in range(len(words) - n + 1))
    return Counter(tuple(words[start:stop]) for start, stop in spans)
