"""A BiLSTM and its head, arranged so that no array of windows × voxels is ever formed."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.hardware.tensors import linear
from lexicortex.models.bilstm.weights import BlockedWeights, Blocks

type Batch = Sequence[IntArray]
"""Arrays of row numbers, each in the shape (n_windows, length)."""

FIRST_LAYER = ("weight_ih_l0", "weight_ih_l0_reverse")


class Network:
    """``nn.LSTM(bidirectional=True)``, then linear, ReLU, dropout and linear, at every TR.

    Weights start Xavier-uniform, and biases at zero. Dropout is on wherever autograd is.

    Attributes
    ----------
    entry : BlockedWeights of shape (8 × hidden_size, n_inputs)
        The first layer's input weights, forward above reverse.
    inner : dict of tensors
        The LSTM's other weights under torch's names, then ``weight_head`` and ``bias_head``.
    exit : BlockedWeights of shape (head_size + 1, n_targets)
        The last layer's weights, with its bias as the last row.
    """

    def __init__(
        self,
        n_inputs: int,
        n_targets: int,
        *,
        hidden_size: int,
        layers: int,
        head_size: int,
        dropout: float,
        rng: np.random.Generator,
        device: torch.device,
    ) -> None:
        self.hidden_size, self.layers, self.dropout = hidden_size, layers, dropout
        self.device = device
        bounds = np.full(8 * hidden_size, _xavier(4 * hidden_size, n_inputs))
        self.entry = BlockedWeights(bounds, n_inputs, rng, device)
        bounds = np.append(np.full(head_size, _xavier(head_size, n_targets)), 0)
        self.exit = BlockedWeights(bounds, n_targets, rng, device)

        lstm = nn.LSTM(1, hidden_size, layers, bidirectional=True, device="meta")
        shapes = {name: weight.shape for name, weight in lstm.named_parameters()}
        self._lstm_names = list(shapes)
        shapes |= {"weight_head": (head_size, 2 * hidden_size), "bias_head": (head_size,)}
        self.inner: dict[str, Tensor] = {}
        for name, shape in shapes.items():
            if name not in FIRST_LAYER:
                bound = _xavier(*shape) if name.startswith("weight") else 0
                start = rng.uniform(-bound, bound, shape).astype(np.float32)
                self.inner[name] = torch.tensor(start, device=device, requires_grad=True)

    @property
    def weights(self) -> list[Tensor]:
        return [*self.entry.blocks, *self.inner.values(), *self.exit.blocks]

    def state(self) -> dict[str, FloatArray]:
        ends = {"entry": torch.hstack(self.entry.blocks), "exit": torch.hstack(self.exit.blocks)}
        return {name: own.detach().cpu().numpy() for name, own in (ends | self.inner).items()}

    def load_state(self, state: Mapping[str, FloatArray]) -> None:
        for own, name in ((self.entry, "entry"), (self.exit, "exit")):
            own.blocks = own.load(state[name])
        self.inner = {name: torch.tensor(state[name], device=self.device) for name in self.inner}

    def gradients(self) -> Iterator[Tensor]:
        """After ``backward``, the gradient of each of `weights` in turn."""
        yield from self.entry.gradients()
        for weight in self.inner.values():
            gradient, weight.grad = weight.grad, None
            yield gradient
        yield from self.exit.gradients()

    def loss(self, X: Blocks, Y: Blocks, power: Tensor, batch: Batch) -> Tensor:
        """The mean squared error over every position of every window, and every target.

        With the head's states ``H``, their sums ``S`` over the windows that share a TR, and the
        last layer ``W``, the summed error is ``⟨H'H, WW'⟩ − 2⟨S, YW'⟩ + Σ|y|²``.
        ``power`` holds ``|y|²`` for each row of ``Y``.
        """
        rows, where, states = self._states(X, batch)
        sums = states.new_zeros(len(rows), states.shape[1]).index_add(0, where, states)
        predicted = (states.T @ states * self.exit.gram()).sum()
        shared = (sums * self.exit.project(Y, rows)).sum()
        error = predicted - 2 * shared + power[rows[where]].sum()
        return error / (len(states) * self.exit.n_columns)

    def predict(self, X: Blocks, batches: Iterable[Batch]) -> FloatArray:
        """Each row's mean prediction over its windows: the last layer of their mean state."""
        with torch.no_grad():
            sums = X[0].new_zeros(len(X[0]), len(self.exit.blocks[0]))
            for batch in batches:
                rows, where, states = self._states(X, batch)
                sums.index_add_(0, rows[where], states)
            means = sums / sums[:, -1:]
            return np.hstack([linear(means, w.T).cpu().numpy() for w in self.exit.blocks])

    def _states(self, X: Blocks, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The batch's distinct rows; each position's place among them; and its state, then a 1.

        The first layer needs ``X[t] W'`` at each position. That equals a one-hot row times
        ``X W'``, so the LSTM can take one-hot inputs, with the projected TRs as its weights.
        Each TR is then projected once, however many windows hold it.
        """
        distinct = np.unique(np.concatenate(batch, axis=None), return_inverse=True)
        rows, where = (torch.as_tensor(numbers, device=self.device) for numbers in distinct)
        if self.entry.n_columns > len(rows):
            inputs = torch.eye(len(rows), device=self.device)
            first = self.entry.project(X, rows).T.contiguous()
        else:
            inputs, first = torch.hstack([block[rows] for block in X]), self.entry.matrix()
        named = self.inner | dict(zip(FIRST_LAYER, first.chunk(2), strict=True))
        weights = [named[name] for name in self._lstm_names]

        groups = zip(where.split([windows.size for windows in batch]), batch, strict=True)
        outputs = [self._recur(inputs[at.view(windows.shape)], weights) for at, windows in groups]
        states = functional.linear(torch.vstack(outputs), named["weight_head"], named["bias_head"])
        states = functional.dropout(states.relu(), self.dropout, torch.is_grad_enabled())
        return rows, where, functional.pad(states, (0, 1), value=1)

    def _recur(self, windows: Tensor, weights: list[Tensor]) -> Tensor:
        """The function behind ``nn.LSTM``, which takes its weights as an argument."""
        zeros = windows.new_zeros(2 * self.layers, len(windows), self.hidden_size)
        with warnings.catch_warnings():
            # cuDNN would rather not copy the weights, but the first layer's are new each time.
            warnings.filterwarnings("ignore", "RNN module weights")
            output, _, _ = torch.lstm(
                windows,
                (zeros, zeros),
                weights,
                has_biases=True,
                num_layers=self.layers,
                dropout=self.dropout,
                train=torch.is_grad_enabled(),
                bidirectional=True,
                batch_first=True,
            )
        return output.flatten(0, 1)


def _xavier(n_rows: int, n_columns: int) -> float:
    return math.sqrt(6 / (n_rows + n_columns))
