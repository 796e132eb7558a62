"""Whether an architecture turns text into a state for each token, asked of it without weights."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from transformers import PreTrainedConfig, PreTrainedModel

from lexicortex.errors import InputError
from lexicortex.features.network import build, text_config, text_stack

N_TOKENS = 7


class AnyValue(TorchFunctionMode):
    """Lets a pass go on where it asks whether a tensor without values is true."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.__bool__ and args[0].is_meta:
            return False
        return func(*args, **kwargs or {})


@contextmanager
def _refusing(config: PreTrainedConfig, folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each architecture fails in its own way
        raise InputError(
            f"models: {folder} is a {config.model_type} model, which cannot give each token of a "
            f"text a state: {' '.join(str(error).split())[:200].rstrip('.')}. Use another model."
        ) from error


def outline_network(config: PreTrainedConfig, folder: Path) -> PreTrainedModel:
    """The `text_stack` on torch's meta device, where tensors have shapes and no values."""
    with _refusing(config, folder), torch.device("meta"):
        network = text_stack(build(config)).eval()
        if "input_ids" not in inspect.signature(network.forward).parameters:
            raise ValueError("it takes no tokens")
        if getattr(network.get_input_embeddings(), "weight", torch.empty(0)).ndim != 2:
            raise ValueError("it has no single table of embeddings")
    network.config.use_cache = False
    return network


def try_pass(outline: PreTrainedModel, folder: Path, *, with_layers: bool) -> None:
    """Refuse a network that needs more than tokens, or whose states are not one for each."""
    ids = torch.full((2, N_TOKENS), 5, device="meta")
    with _refusing(outline.config, folder):
        try:
            with torch.no_grad(), torch.device("meta"), AnyValue():
                output = outline(input_ids=ids, attention_mask=ids // 5, output_hidden_states=True)
        except RuntimeError:
            return  # it looks at values, so only a real pass can tell
        if (last := getattr(output, "last_hidden_state", None)) is None:
            raise ValueError("it gives no last hidden state")
        states = output.hidden_states if with_layers else [last]
        shapes = [tuple(getattr(own, "shape", ())) for own in states]
        n_states = text_config(outline).num_hidden_layers + 1 if with_layers else 1
        if [own[:-1] for own in shapes] != [(2, N_TOKENS)] * n_states:
            raise ValueError(
                f"for 2 texts of {N_TOKENS} tokens, its layers give the shapes {shapes}"
            )
