"""Hidden states (HS), as in section 4.1.2 of Liu & Kobayashi 2026."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.representation import Representation
from lexicortex.features.stored import StoryFeatures

if TYPE_CHECKING:
    from lexicortex.features.language_model import LanguageModel

TOKENS_PER_BATCH = 1024


class HiddenStates(Representation):
    """Run each TR's words through the model, and average the last layer over content tokens.

    A TR with no words gets zeros. A batch holds texts with the same number of tokens, so there is
    no padding, and it gives what each text gives alone in any architecture.
    """

    name = "hs"

    def check(self, model: LanguageModel) -> None:
        model.check_states()

    def extract(self, model: LanguageModel, text: Sequence[Sequence[str]]) -> StoryFeatures:
        import torch  # slow to import, and planning a study does without

        from lexicortex.features.network import capacity

        network, tokenizer = model.network, model.tokenizer
        texts = [" ".join(words) for words in text]
        distinct = [own for own in dict.fromkeys(texts) if own]
        encoded = tokenizer(distinct, add_special_tokens=True, return_special_tokens_mask=True)
        tokens, special = encoded["input_ids"], encoded["special_tokens_mask"]
        limit = min(tokenizer.model_max_length, capacity(network))
        if (longest := max(map(len, tokens))) > limit:
            raise InputError(
                f"One TR holds {longest} tokens, and {tokenizer.name_or_path} takes "
                f"{limit}. Check that the word times are in seconds."
            )

        means: dict[str, FloatArray] = {}
        with torch.inference_mode():
            for batch in equal_batches([len(ids) for ids in tokens]):
                ids = torch.tensor([tokens[i] for i in batch], device=network.device)
                last = network(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state
                content = 1 - torch.tensor([special[i] for i in batch])[..., None]
                pooled = (last.float().cpu() * content).sum(dim=1) / content.sum(dim=1)
                means.update(zip((distinct[i] for i in batch), pooled.numpy(), strict=True))
        means[""] = np.zeros_like(means[distinct[0]])
        return model.features(np.array([means[own] for own in (*texts, "")]), text)


def equal_batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batch the positions of texts that have the same number of tokens."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length, indices in by_length.items():
        size = max(TOKENS_PER_BATCH // length, 1)
        for start in range(0, len(indices), size):
            yield indices[start : start + size]
