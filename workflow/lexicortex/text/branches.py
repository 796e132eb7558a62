"""Many texts that a causal model reads at once, with one key-value cache for all of them."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import DynamicCache, PreTrainedModel

from lexicortex.arrays import FloatArray, IntArray


class Branches:
    """The cache holds each token once, however many texts begin with it.

    New tokens of all the texts go through the network as one sequence. A mask lets each see only
    its own text, and its position counts within that. So each state is what its text gives alone.

    Attributes
    ----------
    layers : those whose states are given, side by side
    last : the last layer's state at the end of each text, from which the next token is predicted
    """

    def __init__(self, network: PreTrainedModel, first_token: int, layers: Sequence[int]) -> None:
        self._network, self._first_token, self._layers = network, first_token, layers
        self.restart([[]])

    def restart(self, texts: Sequence[Sequence[int]]) -> None:
        """Forget all, and read these after the start token."""
        self._cache, self._sees = DynamicCache(), np.zeros((1, 0), bool)
        distinct = {text: n for n, text in enumerate(dict.fromkeys(map(tuple, texts)))}
        self.extend(np.zeros(len(distinct), int), [[self._first_token, *own] for own in distinct])
        self.keep(np.array([distinct[tuple(text)] for text in texts]))

    def extend(self, parents: IntArray, tokens: Sequence[Sequence[int]]) -> FloatArray:
        """Make the texts those of ``parents``, each with more tokens. Give their last states."""
        owners = np.repeat(np.arange(len(tokens)), [len(own) for own in tokens])
        ends = np.flatnonzero(np.diff(owners, append=-1))
        sees = np.hstack([self._sees[parents[owners]], np.tril(owners[:, None] == owners)])
        device, dtype = self._network.device, self._network.dtype
        mask = torch.zeros(sees.shape, dtype=dtype).masked_fill_(
            torch.from_numpy(~sees), torch.finfo(dtype).min
        )
        with torch.inference_mode():
            output = self._network(
                input_ids=torch.tensor([[token for own in tokens for token in own]], device=device),
                position_ids=torch.from_numpy(sees.sum(axis=1) - 1)[None].to(device),
                attention_mask=mask[None, None].to(device),
                cache=self._cache,
                use_cache=True,
                output_hidden_states=True,
            )
        self._sees, self.last = sees[ends], output.last_hidden_state[0, ends]
        states = [output.hidden_states[layer][0, ends].float().cpu() for layer in self._layers]
        return torch.cat(states, dim=-1).numpy()

    def keep(self, chosen: IntArray) -> None:
        """Go on with some of the texts, and drop the tokens that only the others had."""
        used = torch.from_numpy(np.flatnonzero(self._sees[chosen].any(axis=0)))
        self._sees, self.last = self._sees[chosen][:, used.numpy()], self.last[chosen]
        for layer in self._cache.layers:
            layer.keys, layer.values = (
                own.index_select(2, used.to(own.device)) for own in (layer.keys, layer.values)
            )
