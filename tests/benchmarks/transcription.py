"""whisper-base on the demo's ten minutes of synthesised speech, beside plain `whisper.transcribe`.

Both sides load the model and the audio, detect the language, and give word times.
"""

import pandas as pd
import torch

from fakes import RECORDING
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.speech.transcription import transcribe
from lexicortex.speech.weights import load_whisper
from lexicortex.stimulus import Timing, read_words
from lexicortex.stimulus.audio import audio_seconds, load_audio
from lexicortex.stimulus.comparison import compare_words
from timing import fastest, report

FOLDER = fetch_checkpoint("openai/whisper-base").folder
TEXT = RECORDING.with_suffix(".txt").read_text(encoding="utf-8")


def plain():
    model = load_whisper(FOLDER).to("cuda" if (gpu := torch.cuda.is_available()) else "cpu")
    result = model.transcribe(load_audio(RECORDING), word_timestamps=True, fp16=gpu)
    rows = [(w["word"], w["start"], w["end"]) for s in result["segments"] for w in s["words"]]
    return pd.DataFrame(rows, columns=["word", "onset", "offset"])


def accuracy(name, words):
    errors = compare_words(words, read_words(RECORDING.with_suffix(".tsv")), Timing(2, 10))
    print(f"  {name}: {len(words)} words", {key: round(float(v), 3) for key, v in errors.items()})


if __name__ == "__main__":
    # The first of these also compiles the time warping that both sides use.
    align_time, aligned = fastest(lambda: transcribe(RECORDING, FOLDER, transcript=TEXT))
    our_time, ours = fastest(lambda: transcribe(RECORDING, FOLDER))
    peer_time, theirs = fastest(plain)
    accuracy(f"forced alignment of {len(TEXT.split())} words, {align_time:.0f} s", aligned)
    accuracy("ours", ours)
    accuracy("plain", theirs)
    report(f"Transcription of {audio_seconds(RECORDING):.0f} s", our_time, peer_time, 3)
