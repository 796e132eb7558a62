"""Make the demo's recording and its word times from its text, with the eSpeak NG library.

apt-get install libespeak-ng1    # or: brew install espeak-ng
python resources/demo/synthesise.py resources/demo/the_night_ferry.txt
"""

import ctypes
import ctypes.util
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import resample_poly

LEAD_IN = 2.0
WORDS_A_MINUTE = 152
OUTPUT_RATE = 16_000
WORD = re.compile(r"\w+(?:['-]\w+)*")
# From speak_lib.h.
SYNCHRONOUS, RATE_PARAMETER, UTF8_WITH_SSML, MARK_EVENT = 2, 1, 0x11, 3


class Event(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int) for name in ("type", "message", "at", "length", "ms", "sample")),
        ("user", ctypes.c_void_p),
        ("name", ctypes.c_void_p),
    ]


Callback = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(Event)
)


def speak(espeak: Any, clause: str) -> tuple[np.ndarray, list[float]]:
    """A clause's samples, and the second at which each of its words starts."""
    samples: list[int] = []
    onsets: list[float] = []

    def receive(wave: Any, n_samples: int, events: Any) -> int:
        samples.extend(wave[:n_samples] if wave else [])
        for event in events:
            if not event.type:
                return 0
            if event.type == MARK_EVENT:
                onsets.append(event.ms / 1000)
        return 0

    callback = Callback(receive)
    espeak.espeak_SetSynthCallback(callback)
    # The zero-width space keeps eSpeak from saying two short words as one.
    marked = WORD.sub('<mark name="word"/>\\g<0>\u200b', clause).encode()
    espeak.espeak_Synth(marked, len(marked) + 1, 0, 0, 0, UTF8_WITH_SSML, None, None)
    return np.array(samples) / 2**15, onsets


def main(text_file: Path) -> None:
    espeak = ctypes.CDLL(ctypes.util.find_library("espeak-ng"))
    rate = espeak.espeak_Initialize(SYNCHRONOUS, 0, None, 0)
    espeak.espeak_SetVoiceByName(b"en-us")
    espeak.espeak_SetParameter(RATE_PARAMETER, WORDS_A_MINUTE, 0)
    rng, pieces, rows = np.random.default_rng(0), [np.zeros(int(LEAD_IN * rate))], []
    for clause, after in re.findall(r"([^.,?!:;]+[.,?!:;])(\s*)", text_file.read_text("utf-8")):
        samples, marks = speak(espeak, clause)
        first, last = np.flatnonzero(np.abs(samples) > 0.003)[[0, -1]]
        clock = sum(map(len, pieces)) / rate
        edges = clock + np.array([first / rate, *marks[1:], last / rate]) - first / rate
        rows += zip(WORD.findall(clause), edges[:-1], edges[1:], strict=True)
        pause = 2.0 if "\n\n" in after else 0.6 if clause[-1] in ".?!" else 0.22
        pieces += [samples[first:last], np.zeros(int(rate * pause * rng.lognormal(0, 0.3)))]
    audio = 0.9 * resample_poly(np.concatenate(pieces), OUTPUT_RATE, rate)
    options = {"subtype": "OPUS", "compression_level": 0.97}
    with soundfile.SoundFile(text_file.with_suffix(".ogg"), "w", OUTPUT_RATE, 1, **options) as file:
        for second in np.array_split(audio, len(audio) // OUTPUT_RATE):
            file.write(second)
    words = pd.DataFrame(rows, columns=["word", "onset", "offset"])
    words.to_csv(text_file.with_suffix(".tsv"), sep="\t", index=False, float_format="%.3f")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
