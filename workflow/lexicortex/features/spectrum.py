"""The audio's power in mel bands, in decibels of full scale."""

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.features.sound import WINDOW, SoundBaseline

N_BANDS, LOWEST_HZ, HIGHEST_HZ = 32, 50, 8000
FLOOR = 1e-8
"""At −80 dB. Without it, a stretch of digital silence would outweigh all the speech."""
CORNERS = np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, N_BANDS + 2) - 700
"""In even steps of HTK's mel scale. A band is a triangle over three of them."""


class Spectrum(SoundBaseline):
    name = "spectrum"
    columns = tuple(f"{centre:.0f} Hz" for centre in CORNERS[1:-1])

    @staticmethod
    def values(windows: FloatArray) -> FloatArray:
        from scipy.signal import periodogram  # slow to import, and planning a study does without

        hertz, power = periodogram(windows, 2 * HIGHEST_HZ, "hann", WINDOW, False, True, "spectrum")
        bands = [np.interp(hertz, CORNERS[n : n + 3], [0, 1, 0]) for n in range(N_BANDS)]
        return 10 * np.log10(power @ np.transpose(bands) + FLOOR)
