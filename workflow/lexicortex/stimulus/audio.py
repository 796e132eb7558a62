"""Audio files, as the mono 16 kHz signal that Whisper hears."""

from pathlib import Path

import numpy as np
import soundfile

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError

RATE = 16_000
MAX_HOURS = 6


def audio_seconds(path: str | Path) -> float:
    """The length of a recording, from its header."""
    try:
        seconds = float(soundfile.info(path).duration)
    except soundfile.SoundFileError as error:
        raise InputError(
            f"{path} cannot be read as audio. Save it as WAV, FLAC, MP3 or Ogg. {error}"
        ) from error
    if not 0 < seconds <= MAX_HOURS * 3600:
        raise InputError(
            f"{path} lasts {seconds:g} s. Expected one story of at most {MAX_HOURS} hours."
        )
    return seconds


def load_audio(path: str | Path) -> FloatArray:
    """Average the channels, and resample to `RATE`."""
    from scipy.signal import resample_poly  # slow to import, and checks read headers only

    audio_seconds(path)
    with soundfile.SoundFile(path) as file:
        # An MP3's header only estimates its length, so read until nothing is left.
        blocks = []
        while len(block := file.read(2**20, "float32", always_2d=True)):
            blocks.append(block.mean(axis=1))
        return resample_poly(np.concatenate(blocks), RATE, file.samplerate)
