"""The paper's network in plain torch: the oracle of the tests, and the peer of the benchmark."""

import numpy as np
import torch
from torch import nn


class PlainBiLSTM(nn.Module):
    def __init__(self, n_inputs, n_targets, hidden_size=256, layers=2, head_size=256, dropout=0.1):
        super().__init__()
        self.lstm = nn.LSTM(
            n_inputs, hidden_size, layers, batch_first=True, dropout=dropout, bidirectional=True
        )
        self.head = nn.Sequential(
            nn.Linear(2 * hidden_size, head_size),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(head_size, n_targets),
        )
        for weight in self.parameters():
            (nn.init.xavier_uniform_ if weight.ndim == 2 else nn.init.zeros_)(weight)

    def forward(self, windows):
        return self.head(self.lstm(windows)[0])


def in_plain_layout(network, tensors):
    """Name and join a network's weights, or their gradients, as in `PlainBiLSTM`."""
    tensors = (tensor.detach().cpu().clone() for tensor in tensors)
    forward, reverse = torch.hstack([next(tensors) for _ in network.entry.blocks]).chunk(2)
    named = {f"lstm.{name}": next(tensors) for name in network.inner}
    named |= {"lstm.weight_ih_l0": forward, "lstm.weight_ih_l0_reverse": reverse}
    named |= {f"head.0.{kind}": named.pop(f"lstm.{kind}_head") for kind in ("weight", "bias")}
    last = torch.hstack(list(tensors))
    return named | {"head.3.weight": last[:-1].T, "head.3.bias": last[-1]}


def windows_of(start, stop, length=32, stride=8):
    starts = sorted({*range(start, stop - length + 1, stride), stop - length})
    return np.add.outer(starts, np.arange(length))


def train_plain(model, X, Y, n_training, epochs, weight_decay=1e-4, keep_best=True):
    """Train on the first rows of a story of one batch, and keep the best epoch on the others."""
    X, Y = (torch.as_tensor(side, device=model.head[0].weight.device) for side in (X, Y))
    training, validation = (
        (X[windows], Y[windows])
        for windows in (windows_of(0, n_training), windows_of(n_training, len(X)))
    )
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)
    losses = []
    for _ in range(epochs):
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model.train()(training[0]), training[1])
        loss.backward()
        optimizer.step()
        schedule.step()
        with torch.no_grad():
            error = nn.functional.mse_loss(model.eval()(validation[0]), validation[1]).item()
        if keep_best and all(error < earlier for _, earlier in losses):
            best = {name: weight.clone() for name, weight in model.state_dict().items()}
        losses.append((loss.item(), error))
    if keep_best:
        model.load_state_dict(best)
    return np.array(losses)


def predict_plain(model, X):
    windows = windows_of(0, len(X))
    with torch.no_grad():
        inputs = torch.as_tensor(X[windows], device=model.head[0].weight.device)
        outputs = model.eval()(inputs).cpu().numpy()
    total = np.zeros((len(X), outputs.shape[-1]), np.float32)
    for window, output in zip(windows, outputs, strict=True):
        total[window] += output
    return total / np.bincount(windows.ravel())[:, None]
