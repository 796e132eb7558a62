"""A speech model's frames, beside a transformers loop with a window for each frame.

The peer takes its windows in batches, and has no layers above the one wanted. It has either our
frames or, as is usual in the field, ten a second with the last state of each. The simulated
responses come from neither side, but from the model hearing 30 s at a time.
"""

import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import zscore
from transformers import AutoFeatureExtractor, AutoModel

from fakes import RECORDING, lagged
from lexicortex.evaluation.metrics import correlate
from lexicortex.features.audio_states import AudioStates
from lexicortex.features.cache import extract_features
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.recipe import Recipe
from lexicortex.features.speech_model import SpeechModel
from lexicortex.models import RidgeCV
from lexicortex.stimulus import Timing
from lexicortex.stimulus.audio import RATE, load_audio
from timing import fastest, report

CASES = {
    "openai/whisper-tiny": (3, 8, 600, [1]),
    "facebook/wav2vec2-base-960h": (4, 2, 150, [1, 10]),
}
"""Each model's layer, its window, the seconds that it hears, and the peers' frames in a second."""


def encoder_of(folder, layer=None):
    network = AutoModel.from_pretrained(folder)
    network = network.encoder if network.config.is_encoder_decoder else network
    if layer is not None:
        del (blocks := getattr(network, "encoder", network)).layers[layer:]
        if blocks is network:
            network.layer_norm = torch.nn.Identity()
    extractor = AutoFeatureExtractor.from_pretrained(folder)
    return lambda sounds, **options: network(
        **extractor(list(sounds), sampling_rate=RATE, return_tensors="pt"), **options
    )


def ours(folder, sound, layer, window):
    return SpeechModel(folder).frames(sound, [layer], window=window)


@torch.inference_mode()
def plain(folder, layer, window, rate, sound, batch):
    hear, step = encoder_of(folder, layer), RATE // rate
    windows = sliding_window_view(np.pad(sound, (window * RATE - step, 0)), window * RATE)[::step]
    batches = np.array_split(windows, len(windows) // batch)
    last = slice(50 * (window - 1), 50 * window) if rate == 1 else slice(-1, None)
    frames = np.vstack([hear(own).last_hidden_state[:, last].mean(dim=1) for own in batches])
    return frames.reshape(len(sound) // RATE, rate, -1).mean(axis=1)


@torch.inference_mode()
def planted(folder, sound):
    """200 voxels for each layer, each with as much noise as a quarter of its signal."""
    hear, rng = encoder_of(folder), np.random.default_rng(0)
    heard = [hear([own], output_hidden_states=True) for own in sound.reshape(-1, 30 * RATE)]
    for states in zip(*(own.hidden_states for own in heard), strict=True):
        seconds = np.array([part.mean(dim=0) for own in states for part in own[0].split(50)])
        signal = zscore(lagged(zscore(seconds), [2]) @ rng.standard_normal((len(seconds.T), 200)))
        yield signal + 0.5 * rng.standard_normal(signal.shape)


def held_out_r(features, Y):
    X, r = lagged(zscore(features), [2]), []
    for test in np.array_split(np.arange(len(X)), 5):
        ridge = RidgeCV().fit(np.delete(X, test, axis=0), np.delete(Y, test, axis=0))
        r.append(correlate(Y[test], ridge.predict(X[test])).mean())
    return np.mean(r)


def an_hour(folder):
    """All of whisper-tiny's layers, as a job extracts them. It is run in a process of its own."""
    stories = {"hour": (Path(folder, "hour.wav"), Timing(2, 0))}
    recipe, model = Recipe(AudioStates(["all"])), fetch_checkpoint("openai/whisper-tiny")
    extract_features(Path(folder, "hour.h5"), model, recipe, stories, Path(folder))


def main():
    recording = load_audio(RECORDING)
    with tempfile.TemporaryDirectory() as folder:
        with soundfile.SoundFile(f"{folder}/hour.wav", "w", 44_100, 2) as file:
            minute = recording[np.arange(60 * 44_100) * RATE // 44_100]
            for _ in range(60):
                file.write(np.column_stack([minute, minute]))
        seconds, _ = fastest(partial(subprocess.check_call, [sys.executable, __file__, folder]))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    peak /= 1e9 if sys.platform == "darwin" else 1e6
    print(f"An hour of stereo at 44.1 kHz: {seconds:.0f} s and {peak:.2f} GB (goal 3 GB).")
    for name, (layer, window, seconds, rates) in CASES.items():
        folder, sound = fetch_checkpoint(name).folder, recording[: seconds * RATE]
        brains = list(planted(folder, sound))
        time, features = fastest(partial(ours, folder, sound, layer, window))
        for rate in rates:
            peer = partial(plain, folder, layer, window, rate)
            trial = partial(peer, sound[: 20 * RATE // rate])
            batch = min((1, 4, 10), key=lambda size: fastest(partial(trial, size))[0])
            peer_time, peer_features = fastest(partial(peer, sound, batch))
            r = [f"{held_out_r(own, brains[layer]):.3f}" for own in (features, peer_features)]
            note = f"Held-out r on simulated responses is {' against '.join(r)}."
            report(f"{name}, {seconds} s, the peer at {rate} Hz", time, peer_time, 5, note)
        if len(brains) < 6:
            layers = np.split(SpeechModel(folder).frames(sound, range(len(brains))), len(brains), 1)
            traced = [int(np.argmax([held_out_r(own, Y) for own in layers])) for Y in brains]
            print(f"Responses planted from each layer in turn are best predicted by {traced}.")


if __name__ == "__main__":
    an_hour(*sys.argv[1:]) if sys.argv[1:] else main()
