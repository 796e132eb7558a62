"""What the baselines that are taken from the audio share."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lexicortex.arrays import FloatArray
from lexicortex.features.measure import Baseline, Measurement
from lexicortex.features.series import Frames

HOP, WINDOW = 400, 800
"""In samples: 25 ms and 50 ms."""
WINDOWS_PER_BLOCK = 4096


@dataclass(frozen=True)
class SoundBaseline(Baseline):
    """Values for windows of the audio, the first of which is centred on its start."""

    needs_audio = True
    columns: ClassVar[Sequence[str]]

    audio: Mapping[str, Path]

    @staticmethod
    @abstractmethod
    def values(windows: FloatArray) -> FloatArray:
        """From the shape (n_windows, `WINDOW`) to (n_windows, n_dimensions)."""

    def measure(self) -> Iterator[Measurement]:
        from lexicortex.stimulus.audio import RATE, load_sound  # planning does without FFmpeg

        (silence,), step = self.values(np.zeros((1, WINDOW), np.float32)), HOP / RATE
        for story, path in self.audio.items():
            windows = sliding_window_view(np.pad(load_sound(path), WINDOW // 2), WINDOW)[::HOP]
            blocks = np.array_split(windows, len(windows) // WINDOWS_PER_BLOCK + 1)
            values = np.vstack([*map(self.values, blocks)], dtype=np.float32)
            series = Frames(values, step, -step / 2, silence, silence)
            yield Measurement(story, series, self.columns, "the audio")

    def check(self) -> Iterator[Measurement]:
        return iter(())

    def width(self) -> int:
        return len(self.columns)
