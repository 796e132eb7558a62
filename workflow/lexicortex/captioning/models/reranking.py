"""How well each caption that the search found suits the predicted embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.captioning.metrics.cider import Cider

NEIGHBOURS = 20


@dataclass(frozen=True)
class Reranker:
    """The training images, whose captions say what is written about embeddings like a given one.

    Nothing is embedded here, so captioning needs no text model and makes no paid call.

    Attributes
    ----------
    keys : array of shape (n_images, n_dimensions), whose product with a code is its nearness
    references : the captions of each image
    """

    keys: FloatArray
    references: Sequence[Sequence[str]]

    @cached_property
    def _cider(self) -> Cider:
        return Cider(self.references)

    def agreement(self, codes: FloatArray, captions: Sequence[Sequence[str]]) -> FloatArray:
        """Each caption's CIDEr over the images nearest to its code: (n_codes, n_captions)."""
        nearness = codes @ self.keys.T
        return self._cider.score(captions, np.argsort(-nearness, axis=1)[:, :NEIGHBOURS])
