"""The words that a decoder may say, which are those of the training stories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from lexicortex.arrays import FloatArray
from lexicortex.features.language_model import LanguageModel
from lexicortex.features.tokens import running_tokens

MOST_WORDS, MOST_TOKENS = 5000, 4
SAMPLE_WORDS, PASSAGE_WORDS = 6000, 24


@dataclass(frozen=True)
class Vocabulary:
    """Its words, from the commonest.

    Attributes
    ----------
    counts : in the training stories
    states : each one's mean there, in the shape (n_words, n_dimensions)
    bias : what is added to the logit of a word's first token
        With it, the model says each word about as often as the stories do.
    """

    words: Sequence[str]
    counts: np.ndarray
    states: FloatArray
    bias: FloatArray


def learn_vocabulary(
    model: LanguageModel, texts: Sequence[Sequence[str]], states: Sequence[FloatArray]
) -> Vocabulary:
    """``texts`` and ``states`` have each story's words, and a row for each of those."""
    counted = Counter(word for own in texts for word in own).most_common(MOST_WORDS)
    tokens = word_tokens(model, [word for word, _ in counted])
    counted = [own for own, ids in zip(counted, tokens, strict=True) if len(ids) <= MOST_TOKENS]
    words, counts = [word for word, _ in counted], np.array([count for _, count in counted])
    places = {word: place for place, word in enumerate(words)}
    sums = np.zeros((len(words) + 1, states[0].shape[1]), np.float32)
    for text, own in zip(texts, states, strict=True):
        np.add.at(sums, [places.get(word, -1) for word in text], own)
    bias = _bias(_sample_logits(model, texts, words), counts / counts.sum())
    return Vocabulary(words, counts, (sums[:-1] / counts[:, None]).astype(np.float32), bias)


def word_tokens(model: LanguageModel, words: Sequence[str]) -> list[list[int]]:
    """Each one's tokens within a text."""
    return running_tokens(model.tokenizer, ["a", *words])[1:]


def word_head(model: LanguageModel, words: Sequence[str]) -> torch.Tensor:
    """The weights that give the logit of each word's first token."""
    first = [own[0] for own in word_tokens(model, words)]
    return model.predictor.get_output_embeddings().weight.detach()[first]


def _sample_logits(
    model: LanguageModel, texts: Sequence[Sequence[str]], words: Sequence[str]
) -> torch.Tensor:
    """After each word of passages that are spread evenly over the stories."""
    from lexicortex.text.reading import new_branches

    running, head = [word for own in texts for word in own], word_head(model, words)
    firsts = np.arange(0, max(len(running) - PASSAGE_WORDS, 1), PASSAGE_WORDS)
    firsts = firsts[:: -(-len(firsts) * PASSAGE_WORDS // SAMPLE_WORDS)]
    tokens, logits = word_tokens(model, running), []
    for some in np.array_split(firsts, -(-len(firsts) // 32)):
        branches, parents = new_branches(model, [0]), np.zeros(len(some), int)
        for place in range(min(PASSAGE_WORDS, len(running))):
            branches.extend(parents, [tokens[first + place][:MOST_TOKENS] for first in some])
            logits.append((branches.last.to(head.device) @ head.T).float().cpu())
            parents = np.arange(len(some))
    return torch.cat(logits)


def _bias(logits: torch.Tensor, shares: FloatArray) -> FloatArray:
    """By iterative scaling, until the mean of the predictions is ``shares``."""
    odds, scales = logits.softmax(dim=1).double(), torch.ones(len(shares), dtype=torch.float64)
    for _ in range(20):
        scales = torch.from_numpy(shares) * len(odds) / ((1 / (odds @ scales)) @ odds + 1e-30)
    return scales.log().float().numpy()
