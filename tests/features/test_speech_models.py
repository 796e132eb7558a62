import numpy as np
import pytest

from fakes import RECORDING, save_tiny_speech_model
from lexicortex.errors import InputError
from lexicortex.features.audio_states import AudioStates
from lexicortex.features.speech_model import SpeechModel
from lexicortex.stimulus.audio import load_audio
from plain_speech import plain_frames

LARGE = {"do_stable_layer_norm": True, "feat_extract_norm": "layer", "conv_bias": True}
KINDS = [("whisper", {}), ("wav2vec2", {}), ("wav2vec2", LARGE), ("hubert", {}), ("wavlm", {})]


@pytest.fixture(scope="module")
def sound():
    return load_audio(RECORDING)[16_000:][: round(4.3 * 16_000)]


@pytest.fixture(scope="module", params=KINDS, ids=lambda own: own[0] + "-large" * bool(own[1]))
def folder(request, tmp_path_factory):
    kind, changes = request.param
    return save_tiny_speech_model(kind, tmp_path_factory.mktemp(kind), **changes)


def test_frames_equal_a_plain_loop(folder, sound):
    model, expected = SpeechModel(folder), plain_frames(folder, sound, 3)
    np.testing.assert_allclose(model.frames(sound, range(4), window=3), expected, atol=1e-4)
    np.testing.assert_allclose(model.frames(sound, [1], window=3), expected[:, 16:32], atol=1e-4)


def test_a_window_of_thirty_seconds_is_whispers_own(tmp_path, sound):
    folder = save_tiny_speech_model("whisper", tmp_path)
    model, expected = SpeechModel(folder), plain_frames(folder, sound[:20_000], 30)
    model.frames(sound, [0], window=2)
    np.testing.assert_allclose(
        model.frames(sound[:20_000], range(4), window=30), expected, atol=1e-4
    )


@pytest.mark.parametrize(("frame", "n_before"), [(1, 3), (0.3, 10)])
def test_later_audio_leaves_earlier_frames_unchanged(folder, sound, frame, n_before):
    model, changed = SpeechModel(folder), sound.copy()
    changed[48_000:] = np.random.default_rng(0).uniform(-1, 1, len(sound) - 48_000)
    first, second = (model.frames(own, [0, 3], window=2, frame=frame) for own in (sound, changed))
    np.testing.assert_array_equal(first[:n_before], second[:n_before])
    assert np.abs(first[n_before] - second[n_before]).max() > 1e-3


def test_what_cannot_hear_is_refused_without_its_weights(tmp_path, tiny_model):
    with pytest.raises(InputError, match="is a gpt2 model, and the representation audio"):
        SpeechModel(tiny_model)
    folder = save_tiny_speech_model("hubert", tmp_path)
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="has layers 0 to 3"):
        AudioStates([4]).check(SpeechModel(folder))
    (folder / "preprocessor_config.json").unlink()
    with pytest.raises(InputError, match="Save its feature extractor"):
        SpeechModel(folder)
