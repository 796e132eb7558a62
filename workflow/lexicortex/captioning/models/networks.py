"""The paper's two networks. Between them goes a *code*: an embedding, centred and scaled."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from lexicortex.captioning.models.vocabulary import PAD

TUNED_DIMENSIONS = 384
"""The size of code that the default learning rate suits. Wider ones are scaled down to match."""
type State = tuple[Tensor, Tensor, Tensor]
"""For each caption: what its code adds to the gates, the LSTM's output, and its cell."""


class Encoder(nn.Sequential):
    """The Representation Space Encoder: from voxels, through any hidden layers, to a code."""

    def __init__(self, sizes: Sequence[int], dropout: float = 0) -> None:
        layers: list[nn.Module] = []
        for n_inputs, n_outputs in pairwise(sizes):
            layers += [nn.Linear(n_inputs, n_outputs), nn.GELU(), nn.Dropout(dropout)]
        super().__init__(*layers[:-2])
        self.sizes = list(sizes)


class Decoder(nn.Module):
    """The RevEmbedding Decoder: a one-to-many LSTM, which is given the code with each word."""

    def __init__(self, n_dimensions: int, n_tokens: int, size: int, dropout: float = 0) -> None:
        super().__init__()
        self.sizes = [n_dimensions, n_tokens, size]
        self.words = nn.Embedding(n_tokens, size)
        nn.init.normal_(self.words.weight, std=0.1)
        self.from_code = nn.Linear(n_dimensions, 4 * size)
        self.from_word = nn.Linear(size, 4 * size, bias=False)
        self.from_output = nn.Linear(size, 4 * size, bias=False)
        self.word_bias = nn.Parameter(torch.zeros(n_tokens))
        self.dropout = nn.Dropout(dropout)

    def begin(self, codes: Tensor) -> State:
        # A step of Adam moves the gates in proportion to the code's size, until they saturate.
        context = self.from_code(self.dropout(codes) * min(TUNED_DIMENSIONS / self.sizes[0], 1))
        zeros = context.new_zeros(len(codes), self.sizes[-1])
        return context, zeros, zeros

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        """Read one token of each caption, and give the log probabilities of the next."""
        state = self._advance(self.from_word(self.words(tokens)), state)
        return self._predict(state[1]), state

    def surprise(self, codes: Tensor, tokens: Tensor) -> Tensor:
        """The negative log probability of every token after the start, in no set order.

        With the longest captions first, those still going at any step are the first rows, so no
        work is spent on padding.
        """
        lengths, order = (tokens[:, 1:] != PAD).sum(dim=1).sort(descending=True, stable=True)
        tokens = tokens[order, : int(lengths[0]) + 1].T
        going = tokens[1:] != PAD
        inputs = self.from_word(self.dropout(self.words(tokens[:-1][going])))
        state, outputs = self.begin(codes[order]), []
        for words in inputs.split(going.sum(dim=1).tolist()):
            state = self._advance(words, state)
            outputs.append(state[1])
        predicted = self._predict(self.dropout(torch.cat(outputs)))
        return -predicted.gather(1, tokens[1:][going][:, None])[:, 0].float()

    def _advance(self, words: Tensor, state: State) -> State:
        context, output, cell = (part[: len(words)] for part in state)
        enter, keep, new, show = (context + words + self.from_output(output)).chunk(4, dim=1)
        cell = keep.sigmoid() * cell + enter.sigmoid() * new.tanh()
        return context, show.sigmoid() * cell.tanh(), cell

    def _predict(self, outputs: Tensor) -> Tensor:
        return functional.linear(outputs, self.words.weight, self.word_bias).log_softmax(dim=1)
