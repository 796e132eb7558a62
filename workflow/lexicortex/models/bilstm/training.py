"""Train the BiLSTM on sliding windows, and stop early."""

import logging
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from tqdm import tqdm

from lexicortex.arrays import Columns, Fold, IntArray, Rows
from lexicortex.errors import InputError
from lexicortex.hardware.tensors import best_device
from lexicortex.models.bilstm.network import Network
from lexicortex.models.bilstm.weights import AdamW, zeros
from lexicortex.models.bilstm.windows import batches, sliding_windows

if TYPE_CHECKING:
    from lexicortex.models.bilstm import BiLSTM

log = logging.getLogger(__name__)

QUIET_SECONDS = 5
"""A fit that ends sooner shows no progress bar."""
type Losses = tuple[float, float]
"""Of an epoch, in training and in validation."""


def new_network(own: BiLSTM, n_inputs: int, n_targets: int, rng: Any = 0) -> Network:
    """``rng`` is a generator or its seed."""
    sizes = {name: getattr(own, name) for name in ("hidden_size", "layers", "head_size", "dropout")}
    return Network(
        n_inputs, n_targets, **sizes, rng=np.random.default_rng(rng), device=best_device()
    )


def train(
    own: BiLSTM, X: Columns, Y: Columns, rows: Rows, fold: Fold
) -> tuple[Network, list[Losses], int]:
    """The trained network, each epoch's losses, and the epoch whose weights it has."""
    network = new_network(own, X.shape[1], Y.shape[1], rng := np.random.default_rng(own.seed))
    for block in network.exit.blocks if own.start else ():
        block.zero_()
    shapes = [weight.shape for weight in network.weights]
    best = zeros(shapes, network.device) if own.keep == "best" else []
    history, least, best_epoch = [], math.inf, 0
    progress = tqdm(desc=own.heading, total=own.epochs, delay=QUIET_SECONDS, disable=None)
    with progress, torch.random.fork_rng(devices=[]):
        torch.manual_seed(own.seed)
        for epoch, losses in enumerate(_epochs(own, network, X, Y, rows, fold, rng), start=1):
            if not np.isfinite(losses).all():
                raise InputError(
                    f"The BiLSTM diverged in epoch {epoch}. Lower bilstm.learning_rate."
                )
            history.append(losses)
            log.info("Epoch %d: training loss %.5f, validation loss %.5f", epoch, *losses)
            progress.set_postfix(validation_loss=losses[1], refresh=False)
            progress.update()
            if losses[1] < least:
                least, best_epoch = losses[1], epoch
                _copy(network.weights, best)
            if epoch - best_epoch >= own.patience:
                break
    _copy(best, network.weights)
    return network, history, best_epoch if best else len(history)


def _epochs(
    own: BiLSTM,
    network: Network,
    X: Columns,
    Y: Columns,
    rows: Rows,
    fold: Fold,
    rng: np.random.Generator,
) -> Iterator[Losses]:
    """Train for one more epoch at each turn."""
    inputs, targets = network.entry.load(X, rows.index), network.exit.load(Y)
    power = sum(block.square().sum(dim=1) for block in targets)
    optimizer = AdamW(network.weights, own.weight_decay)
    training, validation = (
        [
            side[w]
            for w in sliding_windows(Rows(rows.index[side], rows.runs), own.window, own.stride)
        ]
        for side in fold
    )

    def run(windows: list[IntArray], rate: float | None = None) -> float:
        total = 0.0
        for batch in batches(windows, own.batch_size, None if rate is None else rng):
            with torch.set_grad_enabled(rate is not None):
                loss = network.loss(inputs, targets, power, batch)
            if rate is not None:
                loss.backward()
                optimizer.step(network.gradients(), rate)
            total += loss.item() * sum(group.size for group in batch)
        return total / sum(map(len, windows))

    for epoch in range(own.epochs):
        annealed = own.learning_rate * (1 + math.cos(math.pi * epoch / own.epochs)) / 2
        yield run(training, annealed), run(validation)


def _copy(sources: Sequence[torch.Tensor], targets: Sequence[torch.Tensor]) -> None:
    """Copy nothing if either side is empty."""
    for source, target in zip(sources, targets, strict=False):
        target.detach().copy_(source.detach())
