"""Where torch computes, and its fastest matrix product there."""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

HAS_ONEDNN = (
    torch.backends.mkldnn.is_available() and "AVX" in torch.backends.cpu.get_cpu_capability()
)


def best_device() -> torch.device:
    """A CUDA or Apple GPU if there is one, and otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def linear(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """``x @ weight.T + bias``, outside autograd.

    On a CPU, torch sends float32 products to MKL, which runs at half of oneDNN's speed on AMD's
    processors. This is the call that torch's compiler makes to reach oneDNN, at the same precision.
    """
    if HAS_ONEDNN and x.is_cpu and x.dtype == torch.float32:
        return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return functional.linear(x, weight, bias)


def speed_up_linear(network: torch.nn.Module, kind: Any = torch.nn.Linear) -> None:
    """Send a network's layers of exactly this class through `linear`, for inference on a CPU."""
    for layer in network.modules():
        if type(layer) is kind:
            layer.forward = partial(linear, weight=layer.weight, bias=layer.bias)
