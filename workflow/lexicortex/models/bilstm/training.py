"""Train the BiLSTM on sliding windows, and stop early."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from lexicortex.arrays import Columns, FloatArray, Fold, IntArray, Rows
from lexicortex.errors import InputError
from lexicortex.models.bilstm.network import Network
from lexicortex.models.bilstm.weights import AdamW, zeros
from lexicortex.models.bilstm.windows import batches, sliding_windows
from lexicortex.tensors import best_device

log = logging.getLogger(__name__)

QUIET_SECONDS = 5
"""A fit that ends sooner shows no progress bar."""


@dataclass(kw_only=True)
class BiLSTM:
    """Predict each TR from the windows that hold it. The defaults are the paper's.

    config/README.md describes the settings under ``bilstm``. Besides those, ``keep`` chooses
    between the weights of the epoch with the least validation loss and those of the last one, and
    ``label`` names the progress bar.
    """

    hidden_size: int = 256
    layers: int = 2
    head_size: int = 256
    dropout: float = 0.1
    window: int = 32
    stride: int = 8
    batch_size: int = 64
    learning_rate: float = 1e-3
    weight_decay: float = 1e-4
    epochs: int = 150
    patience: int = 15
    keep: Literal["best", "last"] = "best"
    seed: int = 0
    label: str = "BiLSTM"

    def fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> Self:
        """Fit to some rows of ``X``. Both matrices should be z-scored.

        Parameters
        ----------
        X : matrix of shape (n_rows, n_inputs)
        Y : matrix of shape (n_chosen, n_targets)
        rows : the rows of ``X`` that ``Y`` belongs to
        folds : one pair of ascending positions among those rows, to train and to validate on
        """
        if Y.shape[0] != len(rows.index):
            raise ValueError(f"{len(rows.index)} rows are chosen, but Y has the shape {Y.shape}.")
        rng = np.random.default_rng(self.seed)
        self._network = network = Network(
            X.shape[1],
            Y.shape[1],
            hidden_size=self.hidden_size,
            layers=self.layers,
            head_size=self.head_size,
            dropout=self.dropout,
            rng=rng,
            device=best_device(),
        )
        shapes = [weight.shape for weight in network.weights]
        best = zeros(shapes, network.device) if self.keep == "best" else []
        self._losses: list[tuple[float, float]] = []
        least, best_epoch = math.inf, 0
        progress = tqdm(desc=self.label, total=self.epochs, delay=QUIET_SECONDS, disable=None)
        with progress, torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            for epoch, losses in enumerate(self._epochs(X, Y, rows, folds, rng), start=1):
                self._record(epoch, losses, progress)
                if losses[1] < least:
                    least, best_epoch = losses[1], epoch
                    _copy(network.weights, best)
                if epoch - best_epoch >= self.patience:
                    break
        _copy(best, network.weights)
        self._kept = best_epoch if best else len(self._losses)
        return self

    def predict(self, X: Columns, rows: Rows) -> FloatArray:
        """Predict an array of shape (n_chosen, n_targets), from the chosen rows alone."""
        windows = sliding_windows(rows, self.window, self.stride)
        inputs = self._network.entry.load(X, rows.index)
        return self._network.predict(inputs, batches(windows, self.batch_size))

    def learned(self) -> dict[str, NDArray[Any]]:
        """Each epoch's mean squared errors, and the epoch whose weights were kept, from 1."""
        training, validation = np.transpose(self._losses)
        kept = np.array(self._kept)
        return {
            "training_loss": training,
            "validation_loss": validation,
            "epoch_kept": kept,
            "validation_r2": 1 - validation.min(),
        }

    def _epochs(
        self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold], rng: np.random.Generator
    ) -> Iterator[tuple[float, float]]:
        """Train for one more epoch at each turn, and give its training and validation loss."""
        network = self._network
        inputs, targets = network.entry.load(X, rows.index), network.exit.load(Y)
        power = sum(block.square().sum(dim=1) for block in targets)
        optimizer = AdamW(network.weights, self.weight_decay)
        (fold,) = folds
        training, validation = (self._windows(rows, side) for side in fold)

        def run(windows: list[IntArray], rate: float | None = None) -> float:
            total = 0.0
            for batch in batches(windows, self.batch_size, None if rate is None else rng):
                with torch.set_grad_enabled(rate is not None):
                    loss = network.loss(inputs, targets, power, batch)
                if rate is not None:
                    loss.backward()
                    optimizer.step(network.gradients(), rate)
                total += loss.item() * sum(group.size for group in batch)
            return total / sum(map(len, windows))

        for epoch in range(self.epochs):
            annealed = self.learning_rate * (1 + math.cos(math.pi * epoch / self.epochs)) / 2
            yield run(training, annealed), run(validation)

    def _windows(self, rows: Rows, side: IntArray) -> list[IntArray]:
        own = Rows(rows.index[side], rows.runs)
        return [side[window] for window in sliding_windows(own, self.window, self.stride)]

    def _record(self, epoch: int, losses: tuple[float, float], progress: tqdm) -> None:
        if not np.isfinite(losses).all():
            raise InputError(f"{self.label} diverged in epoch {epoch}. Lower bilstm.learning_rate.")
        self._losses.append(losses)
        log.info("Epoch %d: training loss %.5f, validation loss %.5f", epoch, *losses)
        progress.set_postfix(validation_loss=losses[1], refresh=False)
        progress.update()


def _copy(sources: Sequence[torch.Tensor], targets: Sequence[torch.Tensor]) -> None:
    """Copy nothing if either side is empty."""
    for source, target in zip(sources, targets, strict=False):
        target.detach().copy_(source.detach())
