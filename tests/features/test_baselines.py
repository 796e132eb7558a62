import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import hilbert

from lexicortex.errors import InputError
from lexicortex.features.envelope import Envelope
from lexicortex.features.frequency import Frequency
from lexicortex.features.phonemes import Phonemes
from lexicortex.features.spectrum import Spectrum
from lexicortex.stimulus import Timing
from lexicortex.stimulus.articulation import ARPABET, CHART, arpabet, ipa
from lexicortex.stimulus.audio import load_audio
from lexicortex.stimulus.word_file import WordFile

GERMAN = "die Fähre war schon lange fort als der alte Mann in den Hafen kam und sich hinsetzte"


def timed(folder, text):
    onsets = 0.5 * np.arange(len(words := text.split()))
    table = pd.DataFrame({"word": words, "onset": onsets, "offset": onsets + 0.4})
    table.to_csv(folder / "words.csv", index=False)
    return {"story": WordFile(folder / "words.csv")}


def with_tiers(folder, **tiers):
    lines = ['File type = "ooTextFile"\nObject class = "TextGrid"\n0 9 <exists>', len(tiers)]
    for name, labels in tiers.items():
        lines += [f'"IntervalTier" "{name}" 0 9 {len(labels)}']
        lines += [f'{onset} {offset} "{text}"' for text, onset, offset in labels]
    (folder / "story.TextGrid").write_text("\n".join(map(str, lines)), encoding="utf-8")
    return {"story": WordFile(folder / "story.TextGrid")}


def features_of(phone):
    return {name for name, value in zip(CHART, phone, strict=True) if value}


def test_the_envelope_and_spectrum_of_real_speech_agree_with_other_libraries(mirror):
    from transformers.audio_utils import mel_filter_bank, spectrogram, window_function

    audio = {"story": mirror / "alice/eeg/DownTheRabbitHoleFinal_SoundFile12.wav"}
    sound, window = load_audio(audio["story"]), window_function(800)
    bands = mel_filter_bank(401, 32, 50, 8000, 16_000, mel_scale="htk")
    power = spectrogram(sound, window, 800, 400, power=2, pad_mode="constant", mel_filters=bands)
    (spectrum,), (envelope,) = Spectrum(audio).measure(), Envelope(audio).measure()
    decibels = 10 * np.log10(2 * power.T / window.sum() ** 2 + 1e-8)
    np.testing.assert_allclose(spectrum.series.values, decibels, atol=0.02)
    analytic = np.abs(hilbert(sound))[: 45 * 16_000].reshape(-1, 4000)
    rows = envelope.series.at(Timing(0.25, 0), len(analytic))[:, 0]
    assert np.corrcoef(rows, analytic.mean(axis=1))[0, 1] > 0.97


def test_a_tone_has_its_level_its_band_and_its_time(tmp_path):
    seconds = np.arange(20 * 44_100) / 44_100
    tone = 0.5 * np.sin(2 * np.pi * 1000 * seconds) * ((seconds > 6) & (seconds < 14))
    soundfile.write(tmp_path / "a.wav", np.column_stack([tone, tone]), 44_100)
    (envelope,), (spectrum,) = (
        own({"a": tmp_path / "a.wav"}).measure() for own in (Envelope, Spectrum)
    )
    rows = envelope.series.at(Timing(1, -4.5), 30)[:, 0] * 2**1.5
    assert rows[[0, 10, 14, 18, 29]] == pytest.approx([0, 0.5, 1, 0.5, 0], abs=0.015)
    rows = spectrum.series.at(Timing(1, -4.5), 30)
    assert abs(float(spectrum.columns[rows[14].argmax()].split()[0]) - 1000) < 70
    assert rows[[0, 29]] == pytest.approx(-80, abs=1e-3)
    soundfile.write(tmp_path / "a.wav", np.column_stack([tone, -tone]), 44_100, "FLOAT")
    with pytest.raises(InputError, match="silent throughout, or its channels cancel"):
        list(Envelope({"a": tmp_path / "a.wav"}).measure())


def test_frequency_ignores_case_and_punctuation_and_counts_what_it_lacks(tmp_path):
    (own,) = Frequency(timed(tmp_path, "the THE, “don\u2019t” don't walrus zzqxj and of")).measure()
    zipf, length = own.series.values.T
    assert zipf[0] == zipf[1] == pytest.approx(7.73, abs=0.01)
    assert zipf[0] > zipf[2] == zipf[3] > zipf[4] > zipf[5] == 1
    assert length.tolist() == [3, 3, 4, 4, 6, 5, 3, 2]
    assert str(own).endswith("1 of 8 words not found: zzqxj")


@pytest.mark.parametrize(
    ("kind", "text", "language", "message"),
    [
        (Frequency, GERMAN, "en", "look like the language 'de'"),
        (Phonemes, GERMAN, "en", "look like the language 'de'"),
        (Phonemes, GERMAN, "de", "the pronouncing dictionary is for English"),
        (Frequency, "hali ya hewa ni nzuri leo", "sw", "no word frequencies for the language"),
        (Frequency, "ሰላም ለዓለም እንዴት ነህ", "en", "4 of 4 words not found"),
        (Phonemes, "ሰላም ለዓለም እንዴት ነህ", "en", "4 of 4 words not found"),
    ],
)
def test_a_language_that_is_not_covered_is_refused(tmp_path, kind, text, language, message):
    with pytest.raises(InputError, match=message):
        list(kind(timed(tmp_path, text), language).measure())


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        ("我 六岁 的 时候 看到 一 本 书", "zh"),
        ("walrus kettle ladder violin", "en"),
    ],
)
def test_a_language_that_is_named_is_covered(tmp_path, text, language):
    (own,) = Frequency(timed(tmp_path, text), language).measure()
    assert own.series.values[:, 0].mean() > 3


def test_the_dictionary_spreads_phones_over_a_word_and_an_unknown_word_is_not_silent(tmp_path):
    text = "Cat, the well-lit walrus's zzqxjzzqxj is here"
    (own,) = Phonemes(timed(tmp_path, text)).measure()
    values, times = own.series.values, own.series.times
    assert np.bincount((times // 0.5).astype(int)).tolist() == [3, 2, 6, 7, 8, 2, 3]
    assert times[:3] == pytest.approx([0.4 / 6, 0.2, 2 / 6])
    assert [features_of(row[1:]) for row in values[:3]] == [
        {"dorsal", "plosive", "voiceless"},
        {"low", "front"},
        {"alveolar", "plosive", "voiceless"},
    ]
    assert own.lacking == ["zzqxjzzqxj"]
    np.testing.assert_allclose(values[18], values.mean(axis=0), atol=1e-6)


def test_a_tier_comes_before_the_dictionary_in_either_alphabet(tmp_path):
    words = [("cheese", 0, 1), ("", 1, 2), ("cat", 2, 3)]
    times, found = [(0, 0.2), (0.2, 0.9), (0.9, 1), (1, 2), (2, 3)], []
    for phones in ("CH IY1 Z sp spn", "ch_B iy_I z_E sil spn", "t͡ʃ iː z sil spn"):  # noqa: RUF001
        labels = [(phone, *own) for phone, own in zip(phones.split(), times, strict=True)]
        found += Phonemes(with_tiers(tmp_path, words=words, phones=labels, phon2=labels)).measure()
        assert found[-1].series.times == pytest.approx([0.1, 0.55, 0.95, 13 / 6, 2.5, 17 / 6])
        np.testing.assert_array_equal(found[-1].series.values, found[0].series.values)
    assert found[0].source == "a tier of phones, and else the CMU dictionary"
    (other,) = Phonemes(with_tiers(tmp_path, words=words[:1], phones=labels[:3]), "de").measure()
    assert len(other.series.times) == 3


def test_each_phone_is_a_vowel_or_has_a_place_and_a_manner():
    names = list(CHART)
    for phone in [*map(arpabet, ARPABET), *map(ipa, "".join(CHART.values()))]:
        own = features_of(phone)
        is_vowel = own & {"high", "mid", "low"} and own & {"front", "central", "back"}
        assert is_vowel or (own & {*names[:7]} and own & {*names[7:13]})
    assert ipa("@") is ipa("I") is arpabet("xx") is None


def test_the_real_tier_and_the_dictionary_agree(real_textgrid, tmp_path):
    WordFile(real_textgrid).read().to_csv(tmp_path / "words.csv", index=False)
    files = {"tier": WordFile(real_textgrid), "dictionary": WordFile(tmp_path / "words.csv")}
    tier, dictionary = Phonemes(files).measure()
    assert tier.source.startswith("a tier")
    assert len(dictionary.lacking) < 0.01 * dictionary.n_words
    a, b = (own.series.at(Timing(2, 10), 291) for own in (tier, dictionary))
    r = [np.corrcoef(x, y)[0, 1] for x, y in zip(a.T, b.T, strict=True) if x.any()]
    assert min(r[:-7]) > 0.95
    # The aligner chooses among a word's pronunciations, which differ in their vowels.
    assert min(r[-7:]) > 0.75
