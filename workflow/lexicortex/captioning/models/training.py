"""The one training loop: AdamW on batches of images, keeping the best epoch on validation."""

import logging
import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from lexicortex.arrays import IntArray, column_blocks
from lexicortex.errors import InputError
from lexicortex.models.bilstm.weights import AdamW
from lexicortex.settings.captioning import DecoderNetwork, EncoderNetwork

log = logging.getLogger(__name__)

type Part = tuple[nn.Module, EncoderNetwork | DecoderNetwork]
WARM_UP = 0.05
"""The share of the steps over which the learning rate rises, before its cosine fall."""


def train(
    parts: Sequence[Part],
    batch_loss: Callable[[IntArray], Tensor],
    validation_loss: Callable[[], float],
    n_images: int,
    rng: np.random.Generator,
) -> None:
    """Train networks together, each at its own rate, for the epochs that the last one asks for."""
    joined, schedule = nn.ModuleList(network for network, _ in parts), parts[-1][1]
    label = " and ".join(type(network).__name__.lower() for network in joined)
    optimizers = [AdamW(list(net.parameters()), own.weight_decay) for net, own in parts]
    batches = column_blocks(n_images, schedule.batch_size)
    device = next(joined.parameters()).device
    least, best = math.inf, {}
    for epoch in trange(schedule.epochs, desc=label, delay=5, disable=None):
        joined.train()
        order = rng.permutation(n_images)
        for number, batch in enumerate(batches):
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                loss = batch_loss(order[batch])
            loss.backward()
            done = (epoch + (number + 0.5) / len(batches)) / schedule.epochs
            share = min(done / WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2
            for optimizer, (network, own) in zip(optimizers, parts, strict=True):
                optimizer.step((w.grad for w in network.parameters()), share * own.learning_rate)
            joined.zero_grad()
        joined.eval()
        with torch.no_grad():
            if not math.isfinite(error := validation_loss()):
                raise InputError(f"The {label} diverged in epoch {epoch + 1}. Lower learning_rate.")
        log.info("Epoch %d of the %s: validation loss %.4f", epoch + 1, label, error)
        if error < least:
            least, best = error, {name: w.clone() for name, w in joined.state_dict().items()}
    joined.load_state_dict(best)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
