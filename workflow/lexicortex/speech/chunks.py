"""A recording in chunks that fit Whisper, with what it hears in each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
from torch import Tensor
from tqdm import tqdm

from lexicortex.arrays import FloatArray
from lexicortex.speech.pauses import (
    FRAMES,
    cut_chunks,
    cut_passages,
    find_sound,
    halve_chunk,
    loudness,
    without_stray_voice,
)
from lexicortex.speech.recognizer import Heard, Recognizer
from lexicortex.speech.voice import find_voice
from lexicortex.stimulus.audio import RATE

SHORTEST_TO_HALVE = 4 * FRAMES
"""No script fills Whisper's tokens in this time. Only a loop does."""


@dataclass(frozen=True, eq=False)
class Chunk:
    frames: slice
    has_voice: bool
    states: Tensor
    heard: Heard

    @property
    def is_speech(self) -> bool:
        return self.has_voice or self.heard.sure

    @property
    def seconds(self) -> float:
        return (self.frames.stop - self.frames.start) / FRAMES

    @property
    def can_halve(self) -> bool:
        return self.frames.stop - self.frames.start >= SHORTEST_TO_HALVE


class Recording:
    """Audio, the frames where it has sound and a voice, and a recognizer to hear it."""

    def __init__(self, audio: FloatArray, recognizer: Recognizer, progress: tqdm) -> None:
        self._audio, self._recognizer, self._progress = audio, recognizer, progress
        self._level = loudness(np.pad(audio, (0, RATE // FRAMES)))
        self.sound = find_sound(self._level)
        self.voice = without_stray_voice(find_voice(audio, len(self.sound)), self.sound)

    def chunks(self) -> list[Chunk]:
        """All sound, in order. A long sound with no voice shares no chunk with speech."""
        return self._hear(
            [
                slice(passage.start + own.start, passage.start + own.stop)
                for passage in cut_passages(self.voice, self.sound)
                for own in cut_chunks(self._level[passage], self.sound[passage])
            ]
        )

    def halve(self, chunks: Sequence[Chunk], chosen: Sequence[bool]) -> list[Chunk]:
        """Cut the chosen chunks in two, and hear those again."""
        cut = [chunk.frames for chunk, own in zip(chunks, chosen, strict=True) if own]
        halves = [half for frames in cut for half in halve_chunk(frames, self._level, self.sound)]
        others = [chunk for chunk in chunks if chunk.frames not in cut]
        return sorted([*others, *self._hear(halves)], key=lambda chunk: chunk.frames.start)

    def _hear(self, spans: Sequence[slice]) -> list[Chunk]:
        self._progress.total += len(spans)
        chunks = []
        # Speech goes first, because the first batch decides the language.
        for has_voice in (True, False):
            alike = [frames for frames in spans if self.voice[frames].any() == has_voice]
            for batch in batched(alike, self._recognizer.batch_size, strict=False):
                states = [self._recognizer.encode(self._samples(frames)) for frames in batch]
                heard = self._recognizer.hear(states, retry=has_voice)
                for frames, *own in zip(batch, states, heard, strict=True):
                    chunks.append(Chunk(frames, has_voice, *own))
                self._progress.update(len(batch))
        chunks.sort(key=lambda chunk: chunk.frames.start)
        full = [chunk.is_speech and chunk.heard.cut_off and chunk.can_halve for chunk in chunks]
        return self.halve(chunks, full) if any(full) else chunks

    def _samples(self, frames: slice) -> FloatArray:
        return self._audio[frames.start * RATE // FRAMES : frames.stop * RATE // FRAMES]
