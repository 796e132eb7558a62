"""A model's network, loaded for the devices at hand."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    PreTrainedConfig,
    PreTrainedModel,
)
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.hardware.tensors import best_device, linear, speed_up_linear

TEXT_PARTS = ("language_model", "text_model", "text_encoder")
POSITION_LIMITS = ("max_position_embeddings", "max_encoder_position_embeddings", "max_seq_len")
SIZES = {
    "layers": "num_hidden_layers",
    "hidden_size": "hidden_size",
    "heads": "num_attention_heads",
}
UNUSED_WEIGHTS = ("pooler", "masked_spec_embed")
"""One comes after the hidden states, and the other serves training alone."""


def open_config(folder: Path) -> PreTrainedConfig:
    """`read_config` for a job, whose model may be gone and whose log is to stay short."""
    if not folder.is_dir():
        raise InputError(
            f"The model's folder {folder} is gone. To fetch it again, add "
            "`--forcerun fetch_model` to the command."
        )
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return read_config(folder)


def read_config(folder: Path) -> PreTrainedConfig:
    try:
        return AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # each architecture checks its settings in its own way
        raise InputError(
            f"models: transformers {transformers.__version__} cannot read {folder}/config.json "
            f"without running the model's own code, which is never done. It said: {error}"
        ) from error


def load_network(
    folder: Path, dtype: str = "float32", seed: int | None = None, *, with_head: bool = False
) -> PreTrainedModel:
    """Load the `text_stack` of a model, or all of a causal one, on the GPUs if there are any.

    With a ``seed``, its weights are drawn as they were before its training.
    """
    if seed is None:
        network = _trained(folder, getattr(torch, dtype), with_head)
    else:
        make = AutoModelForCausalLM.from_config if with_head else build
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            model = make(read_config(folder), dtype=getattr(torch, dtype))
        network = model if with_head else text_stack(model)
    network.config.use_cache = False
    return _place(network.eval())


def sizes_of(config: PreTrainedConfig) -> dict[str, int]:
    return {name: getattr(config, key, 0) for name, key in SIZES.items()}


def check_finite(values: FloatArray, folder: Path, dtype: str) -> FloatArray:
    if not np.isfinite(values).all():
        raise InputError(f"{folder} gave NaN or infinity in {dtype}. Check its weights.")
    return values


def not_causal(folder: str | Path) -> InputError:
    return InputError(
        f"models: {folder} does not predict each token from the earlier ones alone, so it has no "
        "surprisal, and can propose no words. Use a causal model, or give this one "
        "representations of its own, as in {id: MODEL, representations: [hs]}."
    )


def build(config: PreTrainedConfig, **settings: Any) -> PreTrainedModel:
    """A model with random weights."""
    kind = _class_of(config)
    return (kind.from_config if kind is AutoModel else kind._from_config)(config, **settings)


def text_stack(model: PreTrainedModel) -> PreTrainedModel:
    """The part that reads text, or hears sound. Of an encoder and a decoder, it is the encoder."""
    if model.config.is_encoder_decoder or type(model).__name__.endswith("EncoderModel"):
        model = model.get_encoder()
    for name in (*TEXT_PARTS, "model"):
        if isinstance(part := getattr(model, name, None), PreTrainedModel):
            return text_stack(part)
    return getattr(model, "base_model", model)


def text_config(network: PreTrainedModel) -> PreTrainedConfig:
    return network.config.get_text_config()


def capacity(network: PreTrainedModel) -> int:
    """The most tokens that it has positions for."""
    config = text_config(network)
    limits = [getattr(config, name, None) or 0 for name in POSITION_LIMITS]
    # RoBERTa's kin count positions from past the padding token's number.
    limits += [
        len(own.weight) - own.padding_idx - 1
        for name, own in network.named_modules()
        if name.endswith(".position_embeddings") and getattr(own, "padding_idx", None) is not None
    ]
    return min((limit for limit in limits if limit > 0), default=2**31)


def _class_of(config: PreTrainedConfig) -> Any:
    """`AutoModel` spares the head. In a model of several parts, it may not find their weights."""
    saved = (config.architectures or [""])[0]
    has_parts = config.sub_configs or config.is_encoder_decoder or saved.endswith("EncoderModel")
    return getattr(transformers, saved, AutoModel) if has_parts else AutoModel


def _trained(folder: Path, dtype: torch.dtype, with_head: bool) -> PreTrainedModel:
    kind = AutoModelForCausalLM if with_head else _class_of(read_config(folder))
    model, loaded = kind.from_pretrained(
        folder, output_loading_info=True, dtype=dtype, trust_remote_code=False
    )
    # Transformers fills in missing weights at random.
    network = model if with_head else text_stack(model)
    prefix = next(f"{name}.".lstrip(".") for name, own in model.named_modules() if own is network)
    used = [key for key in loaded["missing_keys"] if key.startswith(prefix)]
    if missing := sorted(k for k in used if not k.removeprefix(prefix).startswith(UNUSED_WEIGHTS)):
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
        elif type(layer) is NewGELUActivation:  # the same formula, in one pass and not in eight
            layer.forward = partial(torch.nn.functional.gelu, approximate="tanh")
    speed_up_linear(network)
    return network


def spread(network: PreTrainedModel) -> PreTrainedModel:
    """Share whole blocks out evenly over the GPUs."""
    from accelerate import dispatch_model, infer_auto_device_map
    from accelerate.utils import get_balanced_memory

    blocks = {"no_split_module_classes": list(network._no_split_modules)}
    memory = get_balanced_memory(network, **blocks)
    return dispatch_model(network, infer_auto_device_map(network, memory, **blocks))
