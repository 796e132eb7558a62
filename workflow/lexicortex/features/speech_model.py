"""The encoder of Whisper, wav2vec2, HuBERT or WavLM, hearing a story one window at a time."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.lib.stride_tricks import sliding_window_view
from tqdm import tqdm

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.audio_states import SPEECH_MODELS, STATES_PER_SECOND
from lexicortex.features.network import check_finite, load_network, open_config, sizes_of
from lexicortex.stimulus.audio import RATE

SILENCE_AFTER = 0.5
"""The seconds of it that follow Whisper's window, in place of its padding to 30 s."""
OF_EACH_STATE = ("q_proj", "out_proj", "fc1", "fc2", "feed_forward")
"""The parts of a block whose work on one state has no effect on any other, within that block."""
SECONDS_PER_BATCH = {"cpu": 20, "cuda": 256}


class DeepEnoughError(Exception):
    """Ends a pass once it has reached the last layer that is wanted."""


class SpeechModel:
    """A Hugging Face speech model in a local folder.

    With a seed as ``untrained``, random weights take the place of the model's.
    """

    def __init__(
        self, folder: str | Path, dtype: str = "float32", untrained: int | None = None
    ) -> None:
        self.folder, self.dtype, self.untrained = Path(folder), dtype, untrained
        self.config = config = open_config(self.folder)
        if config.model_type not in SPEECH_MODELS:
            raise InputError(
                f"models: {folder} is a {config.model_type} model, and the representation audio "
                f"takes one of {', '.join(SPEECH_MODELS)}. Give it representations of its own."
            )
        try:
            self._extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
        except (OSError, ValueError) as error:
            raise InputError(
                f"models: {folder} does not say how its audio is prepared. Save its feature "
                "extractor there too, which writes preprocessor_config.json."
            ) from error
        self.sizes, self._is_whisper = sizes_of(config), config.model_type == "whisper"
        hop = getattr(config, "inputs_to_logits_ratio", RATE // STATES_PER_SECOND)
        is_usual = self._extractor.sampling_rate == RATE == hop * STATES_PER_SECOND
        if not is_usual or getattr(config, "add_adapter", False):
            raise InputError(
                f"models: {folder} does not turn {RATE:,} samples into {STATES_PER_SECOND} states. "
                "Use another model."
            )

    @cached_property
    def network(self) -> transformers.PreTrainedModel:
        return load_network(self.folder, self.dtype, self.untrained)

    def frames(
        self, sound: FloatArray, layers: Sequence[int], *, window: float = 8, frame: float = 1
    ) -> FloatArray:
        """Give an array of shape (n_frames, n_layers × n_dimensions), from sound at 16 kHz.

        For each ``frame`` seconds, the model hears the ``window`` seconds that end with them, and
        its states within the frame are averaged. Silence lies around the sound. Layer 0 is what
        enters the first block.
        """
        size, step, width = round(window * RATE), round(frame * RATE), self.sizes["hidden_size"]
        windows = sliding_window_view(np.pad(sound, (size - step, -len(sound) % step)), size)[
            ::step
        ]
        own = slice(round((window - frame) * STATES_PER_SECOND), round(window * STATES_PER_SECOND))
        values = np.empty((len(windows), len(layers), width), np.float32)
        batch = max(int(SECONDS_PER_BATCH.get(self.network.device.type, 64) / window), 1)
        for first in tqdm(
            range(0, len(windows), batch), "Windows", delay=20, leave=False, disable=None
        ):
            states = self._states(self._inputs(windows[first : first + batch]), max(layers), own)
            values[first : first + batch] = torch.stack([states[n] for n in layers], 1).cpu()
        return check_finite(values.reshape(len(values), -1), self.folder, self.dtype)

    def _inputs(self, windows: FloatArray) -> torch.Tensor:
        """Each window is scaled by its own statistics, which no later sound has a part in."""
        settings: dict[str, Any] = {"sampling_rate": RATE, "return_tensors": "pt"}
        if self._is_whisper:
            padded = windows.shape[1] + round(SILENCE_AFTER * RATE)
            settings["max_length"] = min(padded, self._extractor.n_samples)
        inputs = self._extractor(list(windows), **settings)[self._extractor.model_input_names[0]]
        if self._is_whisper:
            # It insists on as many frames as it has positions, and so is told that it has fewer.
            self.network.config.max_source_positions = inputs.shape[-1] // 2
            self.network.embed_positions.num_embeddings = inputs.shape[-1] // 2
        return inputs.to(self.network.device, self.network.dtype)

    def _states(self, inputs: torch.Tensor, last: int, own: slice) -> list[torch.Tensor]:
        """Each layer's mean over some of its states, as far as the ``last`` layer."""
        means: list[torch.Tensor] = []

        def note(layer: int, _: torch.nn.Module, args: tuple[torch.Tensor, ...]) -> None:
            means.append(args[0][:, own].float().mean(dim=1).to(inputs.device))
            if layer == last:
                raise DeepEnoughError

        with torch.inference_mode(), ExitStack() as hooks, suppress(DeepEnoughError):
            blocks = getattr(self.network, "encoder", self.network).layers
            for layer, block in enumerate(blocks):
                hooks.enter_context(block.register_forward_pre_hook(partial(note, layer)))
            for name, part in blocks[last - 1].named_modules() if last else ():
                if name.endswith(OF_EACH_STATE):
                    hooks.enter_context(_only(own, part))
            note(last, self.network, (self.network(inputs).last_hidden_state,))
        return means


@contextmanager
def _only(states: slice, part: torch.nn.Module) -> Iterator[None]:
    """Have a part work on some states alone, and give zeros for the rest."""
    forward = part.forward

    def on_some(values: torch.Tensor) -> torch.Tensor:
        some = forward(values[:, states].contiguous())
        after = values.shape[1] - states.start - some.shape[1]
        return torch.nn.functional.pad(some, (0, 0, states.start, after))

    part.forward = on_some
    try:
        yield
    finally:
        part.forward = forward
