import numpy as np
import pandas as pd
import pytest
import soundfile
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration

from fakes import RECORDING
from lexicortex.errors import InputError
from lexicortex.speech.flags import flag_words
from lexicortex.speech.pauses import FRAMES, cut_chunks, trim_words
from lexicortex.speech.recognizer import Recognizer
from lexicortex.speech.text import deal_words, split_words
from lexicortex.speech.transcription import transcribe
from lexicortex.speech.weights import load_whisper, speed_up
from lexicortex.stimulus import Timing, read_words
from lexicortex.stimulus.audio import RATE
from lexicortex.stimulus.comparison import compare_words

N_WORDS = 147
"""The first two paragraphs, which take more than one chunk."""
TEXT = " ".join(RECORDING.with_suffix(".txt").read_text(encoding="utf-8").split()[:N_WORDS])


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    """As a lab might have it: stereo MP3 at 44.1 kHz, with a hiss and 12 s of lead-in."""
    truth = read_words(RECORDING.with_suffix(".tsv"))[:N_WORDS]
    audio = soundfile.read(RECORDING, int(truth.offset.max() * RATE))[0]
    audio = resample_poly(np.pad(audio, (10 * RATE, RATE)), 441, 160)
    audio = audio[:, None] * [0.5, 0.2] + np.random.default_rng(0).normal(0, 0.001, (len(audio), 2))
    soundfile.write(path := tmp_path_factory.mktemp("audio") / "a.mp3", audio, 44_100)
    return path, truth.assign(onset=truth.onset + 10, offset=truth.offset + 10)


def test_the_renamed_weights_give_the_logits_of_transformers(tiny):
    torch.manual_seed(0)
    mel, tokens = torch.randn(1, 80, 3000), torch.tensor([[50258, 50259, 50359, 50363, 440]])
    with torch.no_grad():
        theirs = WhisperForConditionalGeneration.from_pretrained(tiny)(
            mel, decoder_input_ids=tokens
        )
        model = load_whisper(tiny)
        torch.testing.assert_close(model(mel, tokens), theirs.logits, atol=2e-3, rtol=0)
        speed_up(model)
        torch.testing.assert_close(model(mel, tokens), theirs.logits, atol=2e-3, rtol=0)


def test_transcribes_with_no_word_in_the_lead_in(tiny, speech):
    words = transcribe(speech[0], tiny)
    errors = compare_words(words, speech[1], Timing(2, 0))
    assert words.attrs["language"] == "en"
    assert words.onset[0] == pytest.approx(12, abs=0.1)
    assert errors["word_error_rate"] < 0.35
    assert errors["median_onset_error"] < 0.12


def test_alignment_keeps_every_word_as_it_is_written(tiny, speech):
    text = TEXT.replace("nineteen,", '"19", <|endoftext|>').replace("captain", "Çaptain")
    words = transcribe(speech[0], tiny, language="English", transcript=text)
    assert words.word.tolist() == text.split()
    assert (words.offset > words.onset).all()
    assert (words.onset[1:].to_numpy() >= words.offset[:-1]).all()
    assert compare_words(words, speech[1], Timing(2, 0))["same_tr"] > 0.93


def test_names_a_wrong_transcript_language_or_model(tiny, tiny_model):
    with pytest.raises(InputError, match="matches what Whisper hears"):
        deal_words(TEXT.split()[:70], [" ".join(TEXT.split()[70:])])
    with pytest.raises(InputError, match="Did you mean 'german'"):
        Recognizer(load_whisper(tiny), "Germann")
    with pytest.raises(InputError, match="not a Whisper model"):
        load_whisper(tiny_model)


def test_a_language_without_spaces_is_split_and_loses_nothing(tiny):
    text = "夜のフェリーに乗った。それは冬だった。"
    words = Recognizer(load_whisper(tiny), "ja").words(text)
    assert ("".join(words), len(words) > 5) == (text, True)


@given(st.lists(st.integers(1, 4000), min_size=2, max_size=12))
def test_chunks_cover_all_sound_once_and_fit_the_window(stretches):
    sound = np.repeat(np.arange(len(stretches)) % 2 == 1, stretches)
    covered = np.zeros(len(sound))
    for chunk in cut_chunks(60.0 * sound, sound):
        covered[chunk] += 1
        assert chunk.stop - chunk.start <= 30 * FRAMES
    assert covered.max() == covered[sound].min() == 1


@given(st.integers(0, 2**32 - 1))
def test_each_word_is_dealt_once_and_nearly_always_to_its_chunk(seed):
    rng, words = np.random.default_rng(seed), TEXT.split()
    parts = np.split(words, np.sort(rng.integers(0, len(words), 4)))
    heard = [" ".join(word for word in part if rng.random() > 0.1) for part in parts]
    dealt = deal_words(words, heard)
    assert [word for part in dealt for word in part] == words
    assert (
        np.abs(np.cumsum([len(a) - len(b) for a, b in zip(dealt, parts, strict=True)])).max() <= 3
    )


def test_loose_punctuation_stays_with_a_word():
    assert split_words(["«", "Oui", "!", "»", "—", "non"]) == ["«Oui!»—", "non"]


def test_a_word_is_trimmed_to_its_sound():
    sound = np.repeat([True, False, True, False], [3, 97, 30, 70])
    words = pd.DataFrame({"word": ["fog"], "onset": [0.0], "offset": [1.9]})
    (word,) = trim_words(words, sound).itertuples()
    assert (word.onset, word.offset) == (1.0, 1.3)


def test_flags_doubts_gaps_loops_and_words_without_time():
    text = ["so", "so", "we", "go", "on", "we", "go", "on", "later", "then"]
    onsets = np.array([0, 1, 2, 3, 4, 5, 6, 7, 11, 12]) / 2
    words = pd.DataFrame(
        {"word": text, "onset": onsets, "offset": onsets + 0.5, "probability": 0.9}
    )
    words.loc[1, "probability"], words.loc[9, "offset"] = 0.2, 6.01
    expected = ["", "doubtful", "", "", "", *["repeat"] * 3, "gap", "timing"]
    assert flag_words(words, np.ones(650, bool)) == expected


def test_counts_errors_without_case_or_punctuation():
    def timed(text, shift=0):
        onsets = np.arange(len(text.split())) + shift
        return pd.DataFrame({"word": text.split(), "onset": onsets, "offset": onsets + 0.5})

    errors = compare_words(
        timed("One, too three four-five", 0.1), timed("one two three four five"), Timing(2, 0)
    )
    assert (errors["word_error_rate"], errors["same_tr"]) == (0.2, 1)
    assert errors["median_onset_error"] == pytest.approx(0.1)
