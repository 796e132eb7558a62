"""Scripts that take many tokens. English stands in, since small models cannot write Bengali."""

from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from whisper.utils import compression_ratio

from fakes import RECORDING
from lexicortex.errors import InputError
from lexicortex.speech import recognizer as recognizer
from lexicortex.speech import transcription
from lexicortex.speech.recognizer import Recognizer
from lexicortex.speech.transcription import transcribe
from lexicortex.speech.weights import load_whisper
from lexicortex.stimulus import Timing, read_words
from lexicortex.stimulus.audio import RATE
from lexicortex.stimulus.comparison import compare_words

N_WORDS = 49
"""Up to a comma, 20 s in."""
TEXT = RECORDING.with_suffix(".txt").read_text(encoding="utf-8").split()
BENGALI = str.maketrans("abcdefghijklmnopqrstuvwxyz", "কখগঘঙচছজঝঞটঠডঢণতথদধনপফবভময")


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    truth = read_words(RECORDING.with_suffix(".tsv"))[:N_WORDS]
    audio = soundfile.read(RECORDING, int(truth.offset.max() * RATE))[0]
    soundfile.write(path := tmp_path_factory.mktemp("audio") / "a.wav", audio, RATE)
    return path, truth


def test_speech_that_outruns_the_tokens_is_heard_to_its_end(tiny, speech, monkeypatch):
    model = load_whisper(tiny)
    model.dims.n_text_ctx = 96  # so that decoding stops at 48 tokens, not 224
    monkeypatch.setattr(transcription, "load_whisper", lambda _: model)
    words = transcribe(speech[0], tiny, language="en")
    assert words.onset.iloc[-1] == pytest.approx(speech[1].onset.iloc[-1], abs=0.3)
    assert len(words) == pytest.approx(N_WORDS, abs=3)
    assert compare_words(words, speech[1], Timing(2, 0))["word_error_rate"] < 0.35


def test_a_text_of_too_many_tokens_for_one_pass_is_timed(tiny, speech, monkeypatch):
    def hear(*args, plain=Recognizer.hear, **settings):
        heard = plain(*args, **settings)
        return [own._replace(text=own.text.lower().translate(BENGALI)) for own in heard]

    monkeypatch.setattr(Recognizer, "hear", hear)
    written = [word.lower().translate(BENGALI) for word in TEXT[:N_WORDS]]
    assert not Recognizer(load_whisper(tiny), "en").can_place(written)
    words = transcribe(speech[0], tiny, language="en", transcript=" ".join(written))
    assert words.word.tolist() == written
    assert (np.diff(words.onset) > 0).all()


def test_a_passage_that_is_not_spoken_is_refused():
    heard = recognizer.Heard(" ".join(TEXT[:300]), cut_off=False, sure=True)
    chunk = SimpleNamespace(heard=heard, has_voice=True, seconds=28)
    with pytest.raises(InputError, match="Remove any passage that is not spoken"):
        transcription._deal(TEXT[:500], [chunk])


def test_plain_bengali_is_no_loop():
    text = (
        "অনেক দিন আগে একটি ছোট গ্রামে একজন গরিব কৃষক বাস করতেন। তাঁর একটি ছোট জমি এবং দুটি গরু ছিল। "
        "তিনি প্রতিদিন সকালে ঘুম থেকে উঠে মাঠে কাজ করতে যেতেন। একদিন তিনি রাস্তায় একটি পুরনো বাক্স "
        "খুঁজে পেলেন। বাক্সটি খুলে তিনি দেখলেন ভিতরে অনেক সোনার মুদ্রা রয়েছে।"
    )
    assert compression_ratio(text) > recognizer.MAX_COMPRESSION
    assert not recognizer._loops(SimpleNamespace(text=text))
    assert recognizer._loops(SimpleNamespace(text=text[:30] * 9))
