"""Beam search over many codes at once. One beam is greedy search."""

import math

import numpy as np
import torch
from torch import Tensor

from lexicortex.arrays import FloatArray, IntArray, column_blocks
from lexicortex.captioning.models.networks import Decoder
from lexicortex.captioning.models.vocabulary import END, PAD, START, UNKNOWN

MAX_WORDS = 30
BEAMS_PER_BATCH = 1000


def beam_search(
    decoder: Decoder, codes: Tensor, beams: int, max_words: int = MAX_WORDS
) -> tuple[IntArray, FloatArray]:
    """The likeliest captions of each code, best first. None is empty or holds ``<unk>``.

    Returns
    -------
    tokens : array of shape (n_codes, beams, max_words + 1), with the end and then padding
    scores : array of shape (n_codes, beams), of log probabilities
    """
    blocks = column_blocks(len(codes), BEAMS_PER_BATCH // beams)
    with torch.inference_mode():
        found = [_search(decoder, codes[block], beams, max_words) for block in blocks]
    tokens, scores = (np.concatenate([x.cpu() for x in part]) for part in zip(*found, strict=True))
    return tokens, scores


def _search(decoder: Decoder, codes: Tensor, beams: int, max_words: int) -> tuple[Tensor, Tensor]:
    n_rows, width = len(codes) * beams, min(beams, decoder.sizes[1])
    context, output, cell = decoder.begin(codes.repeat_interleave(beams, dim=0))
    output = output.clone()
    last = torch.full((n_rows,), START, device=codes.device)
    tokens = last.new_full((n_rows, max_words + 1), PAD)
    scores = codes.new_full((len(codes), beams), -math.inf)
    scores[:, 0] = 0
    first_rows = torch.arange(0, n_rows, beams, device=codes.device)[:, None]
    for position in range(max_words + 1):
        going = ((last != END) & (last != PAD) & scores.flatten().isfinite()).nonzero()[:, 0]
        if not len(going):
            break
        chances, state = decoder.step(last[going], (context[going], output[going], cell[going]))
        _, output[going], cell[going] = state
        chances[:, [PAD, START, UNKNOWN, *[END] * (position == 0)]] = -math.inf
        if position == max_words:
            chances[:, END + 1 :] = -math.inf
        # A finished caption has one way on, padding, which costs nothing.
        gains, words = (
            codes.new_full((n_rows, width), -math.inf),
            last.new_full((n_rows, width), PAD),
        )
        gains[:, 0] = 0
        gains[going], words[going] = chances.topk(width, dim=1)
        scores, best = (scores.view(-1, 1) + gains).view(len(codes), -1).topk(beams, dim=1)
        parents = (first_rows + best // width).flatten()
        last = words.view(len(codes), -1).gather(1, best).flatten()
        tokens, output, cell = tokens[parents], output[parents], cell[parents]
        tokens[:, position] = last
    return tokens.view(len(codes), beams, -1), scores
