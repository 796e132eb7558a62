"""Synthesised speech among synthesised music and noise."""

import numpy as np
import pandas as pd
import pytest
import soundfile

from fakes import RECORDING
from lexicortex.errors import InputError
from lexicortex.speech import chunks
from lexicortex.speech.pauses import FRAMES, cut_passages, trim_words, without_stray_voice
from lexicortex.speech.text import deal_words
from lexicortex.speech.transcription import transcribe
from lexicortex.speech.voice import find_voice
from lexicortex.stimulus import read_words
from lexicortex.stimulus.audio import RATE

TEXT = RECORDING.with_suffix(".txt").read_text(encoding="utf-8").split()
N_WORDS = next(n for n in range(30, 60) if TEXT[n - 1].endswith("."))
FIRST_SENTENCE = next(n for n in range(5, N_WORDS) if TEXT[n - 1].endswith("."))


def music(seconds):
    """Plucked chords, two a second."""
    rng, t = np.random.default_rng(0), np.arange(RATE // 2)[:, None, None] / RATE
    overtones = np.arange(1, 6)[:, None]
    chords = 220 * 2 ** ((rng.integers(0, 12, (2 * seconds, 1)) + np.array([0, 4, 7])) / 12)
    notes = [np.sin(2 * np.pi * t * overtones * own) * np.exp(-3 * t) / overtones for own in chords]
    return 0.1 * np.concatenate(notes).sum(axis=(1, 2))


@pytest.fixture(scope="module")
def speech():
    truth = read_words(RECORDING.with_suffix(".tsv"))[:N_WORDS]
    start, end = truth.onset.min(), truth.offset.max()
    audio = soundfile.read(RECORDING, int(end * RATE))[0][int(start * RATE) :]
    return audio, truth.onset.to_numpy() - start


@pytest.mark.parametrize("text", [" ".join(TEXT[:N_WORDS]), None], ids=["given", "heard"])
def test_no_word_falls_in_music_or_noise(tmp_path, tiny, speech, text):
    audio, onsets = speech
    cut = int((onsets[FIRST_SENTENCE] - 0.05) * RATE)
    noise = np.random.default_rng(0).normal(0, 0.1, 4 * RATE)
    parts = [music(35), audio[:cut], noise, audio[cut:], music(5)]
    soundfile.write(tmp_path / "a.wav", np.concatenate(parts), RATE)
    onsets = onsets + 35 + 4 * (np.arange(N_WORDS) >= FIRST_SENTENCE)
    words = transcribe(tmp_path / "a.wav", tiny, transcript=text)
    assert words.attrs["language"] == "en"
    assert len(words) == pytest.approx(N_WORDS, abs=0 if text else 3)
    assert words.onset[0] == pytest.approx(35, abs=0.2)
    assert np.abs(words.onset.to_numpy()[:, None] - onsets).min(axis=1).max() < 0.4
    assert not text or np.abs(words.onset - onsets).max() < 0.4


def test_speech_that_the_detector_misses_is_kept(tmp_path, tiny, speech, monkeypatch):
    monkeypatch.setattr(chunks, "find_voice", lambda _, n_frames: np.zeros(n_frames, bool))
    soundfile.write(tmp_path / "a.wav", speech[0], RATE)
    words = transcribe(tmp_path / "a.wav", tiny, language="en", transcript=" ".join(TEXT[:N_WORDS]))
    assert np.abs(words.onset - speech[1]).max() < 0.4


def test_music_alone_has_no_words(tmp_path, tiny):
    soundfile.write(tmp_path / "a.wav", music(5), RATE)
    with pytest.raises(InputError, match=r"no words in .*a\.wav"):
        transcribe(tmp_path / "a.wav", tiny, language="en")


@pytest.mark.parametrize(("gain", "music_under"), [(1, 0), (0.01, 0), (1, 0.3)])
def test_a_voice_is_found_though_faint_or_over_music(speech, gain, music_under):
    audio = np.append(music(5), gain * speech[0])
    audio += music_under * np.resize(music(5), len(audio))
    voice = find_voice(audio, len(audio) * FRAMES // RATE)
    assert not voice[: int(4.8 * FRAMES)].any()
    assert voice[((speech[1] + 5.05) * FRAMES).astype(int)].all()


@pytest.mark.parametrize("has_voice", [False, True])
@pytest.mark.parametrize("made_up", ["Thank you.", "I", "I'm a little bit tired, " * 12])
def test_what_whisper_makes_up_gets_no_word(made_up, has_voice):
    parts = [[], [], TEXT[:150], [], TEXT[150:153], [], TEXT[153:400], []]
    heard = [" ".join(part) or made_up for part in parts]
    voiceless = [n for n, part in enumerate(parts) if not (part or has_voice)]
    assert deal_words(TEXT[:400], heard, voiceless) == parts


def test_a_chunk_keeps_its_words_though_it_loops_or_has_a_numeral():
    parts = [TEXT[:40], ["nineteen"], TEXT[40:80], TEXT[80:130]]
    heard = [" ".join(parts[0]), "19", " ".join(parts[2]) + " xx" * 100, " ".join(parts[3])]
    assert deal_words([word for part in parts for word in part], heard) == parts


def test_only_a_long_sound_with_no_voice_is_an_interlude():
    """Speech with a long pause and a short laugh, in music with one note that seems a voice."""
    lengths = [500, 300, 900, 300, 150, 300, 400, 30, 400]
    voice = np.repeat([0, 1, 0, 1, 0, 1, 0, 1, 0], lengths).astype(bool)
    sound = np.repeat([1, 1, 0, 1, 1, 1, 1, 1, 1], lengths).astype(bool)
    passages = cut_passages(without_stray_voice(voice, sound), sound)
    assert passages == [slice(0, 480), slice(480, 2470), slice(2470, 3280)]


def test_a_word_gives_up_a_song_before_it():
    sound = np.repeat([True, False, True], [700, 50, 30])
    words = pd.DataFrame({"word": ["Soon"], "onset": [0.0], "offset": [7.8]})
    assert trim_words(words, sound).onset[0] == 7.5
