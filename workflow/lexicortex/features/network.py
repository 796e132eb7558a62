"""A language model's network, loaded for the devices at hand."""

from functools import partial
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.pytorch_utils import Conv1D

from lexicortex.errors import InputError
from lexicortex.hardware.tensors import best_device, linear, speed_up_linear


def load_network(folder: Path, dtype: str = "float32", seed: int | None = None) -> PreTrainedModel:
    """Load a model without its head, on the GPUs if there are any. Of two stacks, take the encoder.

    With a ``seed``, its weights are drawn as they were before its training.
    """
    settings = {"dtype": getattr(torch, dtype), "trust_remote_code": False}
    if seed is None:
        network = _trained(folder, settings)
    else:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            network = AutoModel.from_config(config, **settings)
    network = _place(network.eval())
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    network.config.use_cache = False
    return network


def _trained(folder: Path, settings: dict[str, object]) -> PreTrainedModel:
    network, loaded = AutoModel.from_pretrained(folder, output_loading_info=True, **settings)
    # Transformers fills in missing weights at random. The pooler comes after the hidden states.
    unused = ("pooler.", "decoder.") if network.config.is_encoder_decoder else ("pooler.",)
    if missing := sorted(key for key in loaded["missing_keys"] if not key.startswith(unused)):
        raise InputError(
            f"models: {folder} lacks {len(missing)} weights, such as {missing[0]}. "
            "Save or download the model again."
        )
    return network


def _place(network: PreTrainedModel) -> PreTrainedModel:
    if torch.cuda.device_count() > 1 and network._no_split_modules:
        return spread(network)
    if (device := best_device()).type != "cpu":
        return network.to(device)
    for layer in network.modules():
        if type(layer) is Conv1D:  # GPT-2's linear layer, which keeps its weight transposed
            layer.weight.data = layer.weight.data.T.contiguous().T
            layer.forward = partial(linear, weight=layer.weight.data.T, bias=layer.bias)
    speed_up_linear(network)
    return network


def spread(network: PreTrainedModel) -> PreTrainedModel:
    """Share whole blocks out evenly over the GPUs."""
    from accelerate import dispatch_model, infer_auto_device_map
    from accelerate.utils import get_balanced_memory

    blocks = {"no_split_module_classes": list(network._no_split_modules)}
    memory = get_balanced_memory(network, **blocks)
    return dispatch_model(network, infer_auto_device_map(network, memory, **blocks))
