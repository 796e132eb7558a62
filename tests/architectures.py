"""Tiny random models of any architecture that transformers has."""

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from fakes import demo_words

DEPTH, N_TOKENS = 3, 300
SIZES = {
    32: "hidden_size d_model n_embd dim embed_dim emb_dim word_embed_proj_dim embedding_size "
    "attention_hidden_size lru_width cross_attention_hidden_size pooler_hidden_size",
    48: "intermediate_size d_ff ffn_dim d_inner hidden_dim encoder_ffn_dim decoder_ffn_dim dff "
    "moe_intermediate_size shared_expert_intermediate_size",
    DEPTH: "num_hidden_layers num_layers n_layer n_layers encoder_layers decoder_layers depth "
    "num_decoder_layers",
    2: "num_attention_heads num_key_value_heads num_heads n_head n_heads encoder_attention_heads "
    "decoder_attention_heads num_experts_per_tok linear_num_key_heads linear_num_value_heads",
    4: "num_local_experts num_experts n_routed_experts state_size",
    8: "rotary_dim kv_lora_rank q_lora_rank",
    1: "n_group topk_group first_k_dense_replace",
    16: "head_dim d_kv d_head linear_key_head_dim linear_value_head_dim qk_rope_head_dim",
    N_TOKENS: "vocab_size",
}
SIZE = {name: size for size, names in SIZES.items() for name in names.split()}
SPECIAL = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}


def small_tokenizer():
    """Byte pairs from the demo's story. It states no limit, as many a saved one does not."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=N_TOKENS,
        special_tokens=["<s>", "<pad>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([" ".join(demo_words().word)], trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), False, False)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<s>", pad_token="<pad>", eos_token="</s>"
    )


def shrunk(settings):
    small = {}
    for key, value in settings.items():
        if key == "rope_parameters" and "mrope_section" in (value or {}):
            value = value | {"mrope_section": [2, 3, 3], "partial_rotary_factor": 1.0}
        elif isinstance(value, dict):
            value = shrunk(value)
        elif key in SPECIAL:
            value = SPECIAL[key]
        elif key in SIZE and isinstance(value, int):
            value = SIZE[key]
        elif key == "layer_types" and value:
            value = (list(dict.fromkeys(value)) * DEPTH)[:DEPTH]
        small[key] = value
    return small


def tiny_config(kind, **changes):
    usual = transformers.AutoConfig.for_model(kind)
    return type(usual).from_dict(shrunk(usual.to_dict()) | changes)


def save_architecture(config, tokenizer, folder, kind=None):
    """With a language model's head where there is one, as published checkpoints have."""
    heads = ("ImageTextToText", "Seq2SeqLM", "MaskedLM", "CausalLM", "")
    autos = [getattr(transformers, f"AutoModel{'For' * bool(head)}{head}") for head in heads]
    auto = next(own for own in autos if type(config) in own._model_mapping)
    torch.manual_seed(0)
    model = kind(config) if kind else auto.from_config(config, dtype=torch.float32)
    for weight in model.parameters():  # some blocks begin as the identity
        weight.data += 0.1 * weight.requires_grad * torch.randn_like(weight)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.eval()
