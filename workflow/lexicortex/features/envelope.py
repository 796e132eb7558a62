"""The loudness of the audio, as its root mean square."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.features.sound import SoundBaseline


class Envelope(SoundBaseline):
    name = "envelope"
    columns = ("rms",)

    @staticmethod
    def values(windows: FloatArray) -> FloatArray:
        return np.sqrt(np.square(windows).mean(axis=1, keepdims=True))
