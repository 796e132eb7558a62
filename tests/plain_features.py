"""Section 4.1 of the paper, one TR at a time: the oracle of the tests and the benchmark's peer."""

import numpy as np
import torch


@torch.inference_mode()
def plain_input_embeddings(model, tokenizer, bins):
    silence = tokenizer.cls_token_id if tokenizer.cls_token else tokenizer.eos_token_id
    rows = []
    for words in bins:
        ids = [i for word in words for i in tokenizer(word, add_special_tokens=False).input_ids]
        rows.append(model.get_input_embeddings()(torch.tensor(ids or [silence])).mean(dim=0))
    return torch.stack(rows).numpy()


@torch.inference_mode()
def plain_hidden_states(model, tokenizer, bins):
    rows = np.zeros((len(bins), model.config.get_text_config().hidden_size), np.float32)
    for row, words in enumerate(bins):
        if words:
            text = tokenizer(" ".join(words), return_tensors="pt", return_special_tokens_mask=True)
            content = text.attention_mask.bool() & ~text.pop("special_tokens_mask").bool()
            rows[row] = model(**text).last_hidden_state[content].mean(dim=0).numpy()
    return rows


@torch.inference_mode()
def plain_word_states(model, tokenizer, words, layer, causal=True, context=512):
    """A pass for each word, over the text up to it, and the state of its last token."""
    states = []
    for end in range(1, len(words) + 1):
        text = " ".join(words[max(end - context, 0) : end])
        encoded = tokenizer(text, add_special_tokens=not causal, return_special_tokens_mask=True)
        ids, last = encoded["input_ids"], -1 - encoded["special_tokens_mask"][-1]
        ids = [tokenizer.bos_token_id, *ids[-context:]] if causal else ids
        states.append(
            model(torch.tensor([ids]), output_hidden_states=True).hidden_states[layer][0, last]
        )
    return torch.stack(states).numpy()
