"""Every score of captions against their references, each with the program that gave it."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib.metadata import version
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.captioning.data.embedding_cache import Embed
from lexicortex.captioning.metrics.programs import why_no_coco_metrics, wordnet_folder

COCO_METRICS = ("bleu1", "bleu2", "bleu3", "bleu4", "meteor", "rouge_l", "cider")
type References = Sequence[Sequence[str]]


class Score(NamedTuple):
    """A metric over all images and for each, or NaN with the reason in ``implementation``."""

    metric: str
    value: float
    implementation: str
    each: Sequence[float] | FloatArray | None = None


class Scorer:
    """Scores one caption an image. A program is loaded once, when it is first needed."""

    def __init__(self, embed: Embed, model: str) -> None:
        self.embed, self.model = embed, model

    def __call__(self, captions: Sequence[str], references: References) -> list[Score]:
        families = self.similarity, self.nltk_meteor, self.coco
        return [score for family in families for score in family(captions, references)]

    def similarity(self, captions: Sequence[str], references: References) -> Iterator[Score]:
        """The cosine between the embeddings of a caption and of a reference."""
        vectors = self.embed([*captions, *(text for own in references for text in own)])
        said, *truth = np.split(vectors, np.cumsum([len(captions), *map(len, references[:-1])]))
        cosines = [own @ vector for vector, own in zip(said, truth, strict=True)]
        return _best_and_first("sentence", cosines, f"cosine in {self.model}")

    def nltk_meteor(self, captions: Sequence[str], references: References) -> Iterator[Score]:
        if self._meteor is None:
            names = ("nltk_meteor_best", "nltk_meteor_first")
            return (Score(name, math.nan, "missing: WordNet is not installed") for name in names)
        meteor, implementation = self._meteor
        values = [[meteor(r, c) for r in own] for c, own in zip(captions, references, strict=True)]
        return _best_and_first("nltk_meteor", values, implementation)

    def coco(self, captions: Sequence[str], references: References) -> Iterator[Score]:
        if isinstance(self._coco, str):
            return (Score(name, math.nan, f"missing: {self._coco}") for name in COCO_METRICS)
        program = f"pycocoevalcap {version('pycocoevalcap')}"
        return (
            Score(n, value, program, each) for n, value, each in self._coco(captions, references)
        )

    @cached_property
    def _coco(self) -> Any:
        if reason := why_no_coco_metrics():
            return reason
        from lexicortex.captioning.metrics.coco_metrics import CocoMetrics  # an optional dependency

        return CocoMetrics()

    @cached_property
    def _meteor(self) -> Any:
        if not (folder := wordnet_folder()):
            return None
        from nltk import PorterStemmer, word_tokenize  # slow to import
        from nltk.translate.meteor_score import single_meteor_score

        from lexicortex.captioning.metrics.wordnet import open_wordnet

        wordnet = open_wordnet(folder)
        # The same few thousand words come up again and again.
        tokens = cache(lambda text: word_tokenize(text, preserve_line=True))
        stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
        synonyms = SimpleNamespace(synsets=cache(wordnet.synsets))

        def meteor(reference: str, caption: str) -> float:
            pair = tokens(reference), tokens(caption)
            return single_meteor_score(*pair, stemmer=stemmer, wordnet=synonyms)

        return meteor, f"NLTK {version('nltk')} with WordNet {wordnet.get_version()}"


def _best_and_first(name: str, values: Sequence[Any], implementation: str) -> Iterator[Score]:
    for reference, each in (("best", list(map(max, values))), ("first", [v[0] for v in values])):
        yield Score(f"{name}_{reference}", float(np.mean(each)), implementation, each)
