"""Where a recording holds a voice, by Silero's voice activity detector."""

from importlib.metadata import distribution

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.ndimage import binary_dilation, binary_propagation, grey_closing
from torch.nn import functional

from lexicortex.arrays import BoolArray, FloatArray
from lexicortex.speech.pauses import FRAMES
from lexicortex.stimulus.audio import RATE

WEIGHTS = "silero_vad/data/silero_vad_16k.safetensors"
STEP, OVERLAP = 512, 64
"""Samples between the detector's windows, and those that each shares with the one before."""
STEPS_PER_BLOCK = 256
POSSIBLE, LIKELY = 0.15, 0.5
LAG = 5
"""Frames by which the detector may miss the edge of a word."""
PEAK, MAX_GAIN, GAIN_STEPS = 0.7, 300, 63


def find_voice(audio: FloatArray, n_frames: int) -> BoolArray:
    """The frames where a voice is likely, and those joined to them where it is possible."""
    probability = voice_probability(_levelled(audio))
    voice = binary_propagation(probability > LIKELY, mask=probability > POSSIBLE)
    frames = voice.take(np.arange(n_frames) * (RATE // FRAMES) // STEP, mode="clip")
    return binary_dilation(frames, iterations=LAG)


def voice_probability(audio: FloatArray) -> FloatArray:
    """One value for each `STEP` samples.

    The package's own loader needs TorchScript, which torch no longer has, or else ONNX Runtime.
    """
    weights = load_file(str(distribution("silero-vad").locate_file(WEIGHTS)))
    memory = torch.nn.LSTM(128, 128)
    own = {name: weights[f"lstm_cell.{name.removesuffix('_l0')}"] for name in memory.state_dict()}
    memory.requires_grad_(False).load_state_dict(own)
    padded = functional.pad(torch.from_numpy(audio).float(), (OVERLAP, -len(audio) % STEP))
    state, blocks = None, []
    for windows in padded.unfold(0, OVERLAP + STEP, STEP).split(STEPS_PER_BLOCK):
        x = functional.pad(windows[:, None], (0, OVERLAP), "reflect")
        x = torch.hypot(*functional.conv1d(x, weights["stft_conv.weight"], stride=128).chunk(2, 1))
        for layer, stride in {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}.items():
            weight, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
            x = functional.conv1d(x, weight, bias, stride, padding=1).relu()
        x, state = memory(x[..., 0], state)
        blocks.append(x.relu() @ weights["final_conv.weight"].ravel() + weights["final_conv.bias"])
    return torch.cat(blocks).sigmoid().numpy()


def _levelled(audio: FloatArray) -> FloatArray:
    """Bring each 2 s or more to one level. The detector misses a voice after a louder sound."""
    steps = np.pad(audio, (0, -len(audio) % STEP)).reshape(-1, STEP)
    peaks = grey_closing(np.abs(steps).max(axis=1), GAIN_STEPS)
    steps *= PEAK / np.maximum(peaks, peaks.max() / MAX_GAIN + 1e-20)[:, None]
    return steps.ravel()
