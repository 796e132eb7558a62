"""openai-whisper's model, from the weights that the Hugging Face Hub keeps."""

import json
import re
from pathlib import Path

import torch
from safetensors.torch import load_file
from whisper.model import Linear, ModelDimensions, Whisper

from lexicortex.errors import InputError
from lexicortex.hardware.tensors import linear, speed_up_linear

SIZES = {
    "n_mels": "num_mel_bins",
    "n_vocab": "vocab_size",
    "n_audio_ctx": "max_source_positions",
    "n_audio_state": "d_model",
    "n_audio_head": "encoder_attention_heads",
    "n_audio_layer": "encoder_layers",
    "n_text_ctx": "max_target_positions",
    "n_text_state": "d_model",
    "n_text_head": "decoder_attention_heads",
    "n_text_layer": "decoder_layers",
}
RENAMED = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"_attn_layer_norm": "_attn_ln",
    r"\.self_attn": ".attn",
    r"\.encoder_attn": ".cross_attn",
    r"\.q_proj": ".query",
    r"\.k_proj": ".key",
    r"\.v_proj": ".value",
    r"\.out_proj": ".out",
    r"\.fc1": ".mlp.0",
    r"\.fc2": ".mlp.2",
    r"\.final_layer_norm": ".mlp_ln",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
}


def load_whisper(folder: str | Path) -> Whisper:
    """Read a folder written by ``save_pretrained``, with the attention heads that follow time."""
    folder = Path(folder)
    config = json.loads((folder / "config.json").read_bytes())
    generation, files = folder / "generation_config.json", sorted(folder.glob("*.safetensors"))
    heads = generation.exists() and json.loads(generation.read_bytes()).get("alignment_heads")
    if config.get("model_type") != "whisper" or not files or not heads:
        raise InputError(
            f"transcription.model: {folder} is not a Whisper model with .safetensors weights, and "
            "with alignment_heads in its generation_config.json. Try openai/whisper-small."
        )
    model = Whisper(ModelDimensions(**{ours: config[theirs] for ours, theirs in SIZES.items()}))
    weights = {_rename(key): value for file in files for key, value in load_file(file).items()}
    weights.pop("proj_out.weight", None)  # a copy of the token embedding
    model.load_state_dict(weights)
    chosen = torch.zeros(model.dims.n_text_layer, model.dims.n_text_head, dtype=torch.bool)
    chosen[tuple(zip(*heads, strict=True))] = True
    model.alignment_heads = chosen.to_sparse()
    return model.eval().requires_grad_(False)


def speed_up(model: Whisper) -> None:
    """Send the model's matrix products through `linear`, for inference on a CPU."""
    speed_up_linear(model, Linear)
    decoder = model.decoder

    # Whisper's own forward pass, whose largest product, for the logits, is in no layer.
    def forward(
        tokens: torch.Tensor,
        audio: torch.Tensor,
        kv_cache: dict[object, torch.Tensor] | None = None,
    ) -> torch.Tensor:
        first = next(iter(kv_cache.values())).shape[1] if kv_cache else 0
        x = decoder.token_embedding(tokens) + decoder.positional_embedding[first:][: len(tokens.T)]
        for block in decoder.blocks:
            x = block(x, audio, mask=decoder.mask, kv_cache=kv_cache)
        return linear(decoder.ln(x), decoder.token_embedding.weight)

    decoder.forward = forward


def _rename(key: str) -> str:
    for theirs, ours in RENAMED.items():
        key = re.sub(theirs, ours, key)
    return key
