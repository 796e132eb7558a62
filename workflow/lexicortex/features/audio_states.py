"""The states of a speech model's encoder, from windows of audio that end at each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicortex.arrays.resampling import LANCZOS_LOBES
from lexicortex.features.representation import BaseRepresentation, choose_layers
from lexicortex.features.series import Frames
from lexicortex.features.stored import StoryFeatures
from lexicortex.stimulus.timing import Timing
from lexicortex.storage.digests import file_digest

if TYPE_CHECKING:
    import h5py

    from lexicortex.features.speech_model import SpeechModel

SPEECH_MODELS = ("whisper", "wav2vec2", "hubert", "wavlm")
STATES_PER_SECOND = 50


@dataclass(frozen=True)
class AudioStates(BaseRepresentation["SpeechModel", Path]):
    """Some layers side by side, or else that at two thirds of the depth.

    `lexicortex.features.speech_model.SpeechModel.frames` describes the other settings.
    """

    name = "audio"
    needs_audio = True

    layers: Sequence[int | str] = ()
    window: float = 8.0
    frame: float = 1.0
    resampling: str = "lanczos"

    def open(self, folder: str | Path, dtype: str, untrained: int | None) -> SpeechModel:
        from lexicortex.features.speech_model import SpeechModel  # takes seconds

        return SpeechModel(folder, dtype, untrained)

    def check(self, model: SpeechModel) -> None:
        self._layers(model)

    def text(self, audio: Path, timing: Timing) -> list[Any]:
        return [file_digest(audio)]

    def compute(self, model: SpeechModel, audio: Path, timing: Timing) -> StoryFeatures:
        from lexicortex.stimulus.audio import load_sound

        layers = self._layers(model)
        values, (silence,) = (
            model.frames(sound, layers, window=self.window, frame=self.frame)
            for sound in (load_sound(audio), np.zeros(1, np.float32))
        )
        return StoryFeatures(values, silence, np.zeros(len(values), int), model.sizes, layers)

    def write(
        self, group: h5py.Group, features: StoryFeatures, audio: Path, timing: Timing
    ) -> None:
        silence = features.silence
        frames = Frames(features.values, self.frame, 0, silence, silence, self.resampling)
        end = timing.in_trs(np.array(len(features.values) * self.frame))
        rows = frames.at(timing, max(int(end), 0) + LANCZOS_LOBES + 1)
        replace(features, values=rows, n_tokens=np.zeros(len(rows), int)).write(group)
        group["start"] = timing.start
        frames.write(group)

    @property
    def passes(self) -> float:
        return self.window / self.frame

    def _layers(self, model: SpeechModel) -> list[int]:
        return choose_layers(self.layers, model.sizes["layers"], "audio", model.folder)
