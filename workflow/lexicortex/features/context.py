"""Each word's hidden states and surprisal, from a model that has read the words before it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, cycle, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.errors import InputError
from lexicortex.features.hidden_states import equal_batches
from lexicortex.features.network import capacity, not_causal, text_config
from lexicortex.features.tokens import running_tokens

CAUSAL_CONTEXT, MASKED_CONTEXT = 512, 64
"""Tokens in a window by default. A masked model reads a window for each word, so it gets fewer."""


class Window(NamedTuple):
    """The tokens of one pass, and the words whose states are taken from it."""

    tokens: slice
    words: range


class Pass(NamedTuple):
    """A window's tokens with the special ones, and where its own words lie among them."""

    ids: list[int]
    starts: IntArray
    ends: IntArray


@dataclass(frozen=True)
class Reader:
    """A network and its tokenizer, reading running text."""

    network: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase

    def word_states(
        self,
        words: Sequence[str],
        layers: Sequence[int],
        *,
        context: int | None = None,
        future: int = 0,
        pooling: str = "last",
    ) -> FloatArray:
        """Give an array of shape (n_words, n_layers × n_dimensions).

        Layer 0 is what enters the first block. A word sees at most ``future`` later words, and
        none in a causal model.
        """
        passes = self._passes(words, context, future)
        texts, pooled = [own.ids for own in passes], {}
        with torch.inference_mode(), _blocks_up_to(self._blocks, max(layers)):
            for batch in equal_batches([len(text) for text in texts]):
                states = self._states([texts[i] for i in batch], layers)
                for i, own in zip(batch, states, strict=True):
                    pooled[i] = _pool(own, passes[i].starts, passes[i].ends, pooling)
        return np.vstack([pooled[i] for i in range(len(passes))])

    def word_surprisal(self, words: Sequence[str]) -> FloatArray:
        """Give an array of shape (n_words, 2), in nats, from a network with its head.

        First is −log p, summed over a word's tokens. Second is the entropy of what was predicted
        for its first token.
        """
        if not (self.is_causal() and start_tokens(self.tokenizer)):
            raise not_causal(self.tokenizer.name_or_path)
        parts = []
        for ids, starts, _ in self._passes(words, None, 0):
            tokens = torch.tensor([ids], device=self.network.device)
            with torch.inference_mode():
                output = self.network(input_ids=tokens, attention_mask=torch.ones_like(tokens))
            log_p = output.logits[0, starts[0] - 1 : -1].float().log_softmax(dim=-1)
            heard = log_p.gather(1, tokens[0, starts[0] :, None].to(log_p.device))[:, 0]
            entropy = torch.special.entr(log_p[starts - starts[0]].exp()).sum(dim=-1)
            surprisal = np.add.reduceat(-heard.cpu().numpy(), starts - starts[0])
            parts.append(np.column_stack([surprisal, entropy.cpu().numpy()]))
        return np.vstack(parts)

    def _passes(self, words: Sequence[str], context: int | None, future: int) -> list[Pass]:
        tokens = running_tokens(self.tokenizer, words)
        ids, ends = np.concatenate(tokens), np.cumsum([len(own) for own in tokens])
        starts = np.concatenate([[0], ends[:-1]])
        causal = self.is_causal()
        before, after = self._frame(causal)
        size = min(
            context or (CAUSAL_CONTEXT if causal else MASKED_CONTEXT),
            min(self.tokenizer.model_max_length, capacity(self.network)) - len(before) - len(after),
        )
        if (longest := (ends - starts).max()) > size // 2:
            raise InputError(
                f"{words[(ends - starts).argmax()][:40]!r} has {longest} tokens, over half of a "
                f"context of {size}. Correct the word, or raise the context."
            )
        windows = (
            causal_windows(starts, ends, size)
            if causal
            else masked_windows(starts, ends, size, future)
        )
        return [
            Pass([*before, *ids[span], *after], starts[taken] + shift, ends[taken] + shift)
            for span, taken in windows
            for shift in [len(before) - span.start]
        ]

    def is_causal(self) -> bool:
        """Whether a token's state ignores later tokens. Configs do not say so reliably."""
        tokens = running_tokens(self.tokenizer, ["one", "two", "three", "1", "2", ".", ","])
        a, b, c = islice(cycle(dict.fromkeys(chain(*tokens))), 3)
        with torch.inference_mode():
            texts = [a, b], [a, c], [c, b]
            both, later, earlier = (self._states([own], [self._depth])[0] for own in texts)
        # A mixture of experts rounds otherwise when a later token joins the same expert.
        rounding = torch.finfo(self.network.dtype).eps ** 0.5
        return bool((both - later)[0].norm() <= rounding * (both - earlier)[1].norm())

    @property
    def _depth(self) -> int:
        return text_config(self.network).num_hidden_layers

    def _states(self, texts: Sequence[Sequence[int]], layers: Sequence[int]) -> torch.Tensor:
        entering, states = self._run(texts)
        if self._omits_layer_0:
            states = [*entering, states[-1]]
        return torch.cat([states[layer].float().cpu() for layer in layers], dim=-1)

    @cached_property
    def _omits_layer_0(self) -> bool:
        """Whether the states that transformers reports begin after the first block, as in Mamba.

        Where they do not, they are the better source: some blocks take padded or transposed states.
        """
        entering, states = self._run([running_tokens(self.tokenizer, ["one"])[0] * 2])
        return any(
            own.shape == states[0].shape and not own.equal(states[0]) for own in entering[:1]
        )

    def _run(self, texts: Sequence[Sequence[int]]) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
        """What enters each block, and the hidden states as transformers reports them."""
        ids, entering = torch.tensor(texts, device=self.network.device), []

        def note(_: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            entering.append(args[0] if args else kwargs["hidden_states"])

        with ExitStack() as hooks:
            for block in self._blocks:
                hooks.enter_context(block.register_forward_pre_hook(note, with_kwargs=True))
            output = self.network(
                input_ids=ids, attention_mask=torch.ones_like(ids), output_hidden_states=True
            )
        return entering, output.hidden_states

    @cached_property
    def _blocks(self) -> torch.nn.ModuleList:
        """The one list with a module for each layer. It is empty if there is none, or several."""
        depth, modules = self._depth, self.network.modules()
        stacks = [m for m in modules if isinstance(m, torch.nn.ModuleList) and len(m) == depth]
        return stacks[0] if len(stacks) == 1 else torch.nn.ModuleList()

    def _frame(self, causal: bool) -> tuple[list[int], list[int]]:
        """The special tokens around a window."""
        tokenizer = self.tokenizer
        if causal:
            return start_tokens(tokenizer), []
        encoded = tokenizer("one", return_special_tokens_mask=True)
        content = np.flatnonzero(np.equal(encoded["special_tokens_mask"], 0))
        return encoded["input_ids"][: content[0]], encoded["input_ids"][content[-1] + 1 :]


def start_tokens(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """The one that a causal model's text follows, if it has any. Its first state is an outlier."""
    specials = (tokenizer.bos_token_id, tokenizer.eos_token_id)
    return [token for token in specials if token is not None][:1]


def causal_windows(starts: IntArray, ends: IntArray, size: int) -> Iterator[Window]:
    """Each window repeats a quarter of its size, which is the least context that a word gets."""
    word = 0
    while word < len(starts):
        begin = max(starts[word] - size // 4, 0)
        stop = int(np.searchsorted(ends, begin + size, side="right"))
        yield Window(slice(begin, ends[stop - 1]), range(word, stop))
        word = stop


def masked_windows(starts: IntArray, ends: IntArray, size: int, future: int) -> Iterator[Window]:
    """Each window ends with its own words: ``future + 1`` of them, in at most half its size."""
    word = 0
    while word < len(starts):
        fitting = int(np.searchsorted(ends, starts[word] + size // 2, side="right"))
        stop = min(word + future + 1, fitting)
        yield Window(slice(max(ends[stop - 1] - size, 0), ends[stop - 1]), range(word, stop))
        word = stop


def _pool(states: torch.Tensor, starts: IntArray, ends: IntArray, pooling: str) -> FloatArray:
    values = states.numpy()
    if pooling != "mean":
        return values[starts if pooling == "first" else ends - 1]
    return np.add.reduceat(values[: ends[-1]], starts) / (ends - starts)[:, None].astype("f4")


@contextmanager
def _blocks_up_to(blocks: torch.nn.ModuleList, layer: int) -> Iterator[None]:
    """Skip the blocks above a layer. One more stays, since the last state may be normalised."""
    skipped = list(blocks[layer + 1 :])
    del blocks[layer + 1 :]
    try:
        yield
    finally:
        blocks.extend(skipped)
