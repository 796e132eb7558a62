"""How alike decoded and true words are, in pairs of windows."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from lexicortex.arrays import FloatArray, unit_rows
from lexicortex.features.hidden_states import equal_batches
from lexicortex.features.language_model import LanguageModel

type Text = Sequence[str]


def wer(true: Text, decoded: Text) -> float:
    """The edits from one to the other, for each true word."""
    return Levenshtein.distance(true, decoded) / len(true)


def bleu1(true: Text, decoded: Text) -> float:
    """The share of decoded words that match a true one, each once, with the brevity penalty."""
    if not decoded:
        return 0
    matches = (Counter(true) & Counter(decoded)).total()
    return matches / len(decoded) * min(math.exp(1 - len(true) / len(decoded)), 1)


def meteor(true: Text, decoded: Text) -> float:
    """NLTK's, on words and their stems. Without synonyms, it is the same on every machine."""
    from nltk.translate.meteor_score import single_meteor_score  # slow to import

    no_synonyms = SimpleNamespace(synsets=lambda word: [])
    return single_meteor_score(true, decoded, stemmer=_stemmer(), wordnet=no_synonyms)


@cache
def _stemmer() -> SimpleNamespace:
    from nltk import PorterStemmer

    return SimpleNamespace(stem=cache(PorterStemmer().stem))


class Embedded(NamedTuple):
    """A text's tokens with the special ones, and the last layer's state for each."""

    ids: Sequence[int]
    states: FloatArray


def embed(model: LanguageModel, texts: Sequence[Text]) -> list[Embedded]:
    tokens = model.tokenizer([*map(" ".join, texts)], truncation=True)["input_ids"]
    states: dict[int, FloatArray] = {}
    for batch in equal_batches([len(own) for own in tokens]):
        ids = torch.tensor([tokens[row] for row in batch], device=model.network.device)
        with torch.inference_mode():
            last = model.network(input_ids=ids, attention_mask=torch.ones_like(ids))[0]
        states.update(zip(batch, last.float().cpu().numpy(), strict=True))
    return [Embedded(own, states[row]) for row, own in enumerate(tokens)]


def bertscores(true: Sequence[Embedded], decoded: Sequence[Embedded]) -> FloatArray:
    """Each pair's recall: the mean over true tokens of their best cosine with a decoded one.

    Tokens weigh by their inverse frequency among the true windows, so special ones not at all.
    """
    n_windows = Counter(token for own in true for token in set(own.ids))
    scores = []
    for ours, theirs in zip(true, decoded, strict=True):
        weights = np.log((len(true) + 1) / (np.array([n_windows[own] for own in ours.ids]) + 1))
        best = (unit_rows(ours.states) @ unit_rows(theirs.states).T).max(axis=1)
        scores.append(best @ weights / weights.sum() if weights.any() else np.nan)
    return np.array(scores)


def rank_accuracies(true: Sequence[Embedded], decoded: Sequence[Embedded]) -> FloatArray:
    """For each decoded window, the share of the other true ones that its own is nearer than."""
    ours, theirs = (
        unit_rows(np.array([w.states.mean(axis=0) for w in own])) for own in (true, decoded)
    )
    similarity = theirs @ ours.T
    own = np.diag(similarity)[:, None]
    beaten = (own > similarity).sum(axis=1) + ((own == similarity).sum(axis=1) - 1) / 2
    return beaten / (len(true) - 1)
