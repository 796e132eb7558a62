"""A speech model's frames, by transformers alone."""

import numpy as np
import torch
from transformers import AutoFeatureExtractor, AutoModel


@torch.inference_mode()
def plain_frames(folder, sound, window):
    """A pass for each second. Whisper is built with only as many positions as it is given."""
    extractor, network = (own.from_pretrained(folder) for own in (AutoFeatureExtractor, AutoModel))
    options, rows = {"sampling_rate": 16_000, "return_tensors": "pt"}, []
    if network.config.model_type == "whisper":
        weights, n = network.encoder.state_dict(), min(50 * window + 25, 1500)
        network.config.max_source_positions, options["max_length"] = n, 320 * n
        network = type(network.encoder)(network.config).eval()
        network.load_state_dict(weights | {(key := "embed_positions.weight"): weights[key][:n]})
    padded = np.pad(sound, (16_000 * (window - 1), 16_000))
    for start in range(0, len(sound), 16_000):
        output = network(
            **extractor(padded[start:][: 16_000 * window], **options), output_hidden_states=True
        )
        states = torch.cat([*output.hidden_states[:-1], output.last_hidden_state], dim=-1)
        rows.append(states[0, 50 * (window - 1) : 50 * window].mean(dim=0))
    return np.array(rows)
