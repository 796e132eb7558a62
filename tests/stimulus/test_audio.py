import io
import struct

import av
import numpy as np
import pytest
import soundfile

from lexicortex.errors import InputError
from lexicortex.stimulus import audio
from lexicortex.stimulus.audio import RATE, audio_seconds, load_audio

CODECS = {"wav": "pcm_s16le", "flac": "flac", "mp3": "mp3", "opus": "libopus"}


def sweep(rate, seconds=2):
    """A rising tone, which no shift in time leaves as it was."""
    t = np.arange(seconds * rate) / rate
    return 0.4 * np.sin(2 * np.pi * (200 + 300 * t / seconds) * t) * np.sin(np.pi * t / seconds)


class Pipe(io.BytesIO):
    """An encoder cannot go back to write the length in the header."""

    def seekable(self):
        return False


def encoded(kind, rate=48_000, channels=1, seconds=2, file=None, title="A story"):
    file, samples = file or io.BytesIO(), np.tile(sweep(rate, seconds)[:, None], channels)
    if kind == "ogg":
        soundfile.write(file, samples, rate, format="OGG")
        return file.getvalue()
    with av.open(file, "w", format=kind) as container:
        container.metadata["title"] = title
        layout = ["mono", "stereo"][channels - 1]
        stream = container.add_stream(CODECS[kind], rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples.astype("f4").reshape(1, -1), "flt", layout)
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (path := tmp_path / "story: 1,2").write_bytes(data)
        return path

    return save


def assert_holds(path, expected, padding=0):
    loaded = load_audio(path)
    assert 0 <= len(loaded) - len(expected) <= padding * RATE
    np.testing.assert_allclose(loaded[: len(expected)], expected, atol=0.05)
    assert audio_seconds(path) == pytest.approx(len(loaded) / RATE, abs=0.05)


@pytest.mark.parametrize(
    ("suffix", "rate", "channels"),
    [("wav", 8000, 1), ("flac", 48_000, 2), ("mp3", 22_050, 2), ("ogg", 44_100, 1)],
)
def test_any_format_gives_the_same_signal_at_the_same_time(tmp_path, suffix, rate, channels):
    def burst(rate):
        t = np.arange(2 * rate) / rate
        return 0.5 * np.sin(2 * np.pi * 440 * t) * np.exp(-(((t - 1) / 0.05) ** 2))

    soundfile.write(tmp_path / f"a.{suffix}", np.tile(burst(rate)[:, None], channels), rate)
    np.testing.assert_allclose(load_audio(tmp_path / f"a.{suffix}"), burst(RATE), atol=0.05)


@pytest.mark.parametrize("kind", [*CODECS, "ogg"])
def test_joined_files_follow_each_other_to_the_sample(saved, kind):
    first, other = encoded(kind), encoded(kind, 24_000 if kind == "opus" else 32_000, channels=2)
    assert_holds(saved(first + first + other), np.tile(sweep(RATE), 3))


def test_joined_mp3s_may_have_no_tag_or_a_long_one(saved):
    soundfile.write(bare := io.BytesIO(), sweep(44_100), 44_100, format="MP3")
    tagged = encoded("mp3", title="long " * 2000)
    assert_holds(saved(tagged + bare.getvalue() + tagged), np.tile(sweep(RATE), 3))


def test_an_mp3_of_variable_bit_rate_needs_no_header(saved):
    """The noise takes many bits, so a length guessed from the first frames is far too short."""
    noise = np.random.default_rng(0).normal(0, 0.2, 44_100)
    signal, file = np.append(noise, sweep(44_100, 8)), io.BytesIO()
    soundfile.write(file, signal, 44_100, format="MP3", bitrate_mode="VARIABLE")
    with av.open(io.BytesIO(file.getvalue())) as container:
        path = saved(file.getvalue()[next(container.demux()).pos :])
    assert soundfile.info(path).duration < 6
    assert audio_seconds(path) == pytest.approx(9, abs=0.05)
    np.testing.assert_allclose(
        load_audio(path)[RATE:][800 : 8 * RATE], sweep(RATE, 8)[800:], atol=0.05
    )


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3"])
def test_a_streamed_file_is_read_to_its_end(saved, kind):
    assert_holds(saved(encoded(kind, file=Pipe())), sweep(RATE), padding=0.05 * (kind == "mp3"))


@pytest.mark.parametrize("stated", [0, 50_000, 10**7])
@pytest.mark.parametrize("kind", ["wav", "flac"])
def test_a_wrong_length_in_the_header_does_not_count(saved, kind, stated):
    data = bytearray(encoded(kind))
    layout, place = ("<I", data.find(b"data") + 4) if kind == "wav" else (">I", 22)
    struct.pack_into(layout, data, place, stated)
    assert_holds(saved(data), sweep(RATE))


def test_tags_before_or_after_the_sound_are_not_heard(saved):
    tag = b"ID3\x04\x00\x00\x00\x00\x10\x00" + b"TIT2".ljust(2048, b"\x00")
    assert_holds(saved(encoded("wav") + b"id3 " + struct.pack("<I", len(tag)) + tag), sweep(RATE))
    assert_holds(saved(tag + encoded("flac")), sweep(RATE))
    assert_holds(saved(encoded("mp3") + tag), sweep(RATE))


@pytest.mark.parametrize("kind", ["wav", "flac"])
def test_a_title_need_not_be_in_utf_8(saved, kind):
    assert_holds(saved(encoded(kind).replace(b"A story", "Été à X".encode("latin-1"))), sweep(RATE))


@pytest.mark.parametrize("kind", [*CODECS, "ogg"])
def test_a_file_cut_short_gives_what_it_has(saved, kind):
    data = encoded(kind, seconds=10)
    loaded = load_audio(path := saved(data[: len(data) * 2 // 3]))
    assert 4 < len(loaded) / RATE < 8
    assert audio_seconds(path) == pytest.approx(len(loaded) / RATE, abs=0.15)
    np.testing.assert_allclose(loaded[:-800], sweep(RATE, 10)[: len(loaded) - 800], atol=0.05)


@pytest.mark.parametrize("kind", ["flac", "mp3", "opus"])
def test_damage_that_would_shift_later_words_is_refused(saved, kind):
    data = bytearray(encoded(kind, seconds=10))
    data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
    with pytest.raises(InputError, match=r"story.* damaged after [45]\.\d s"):
        load_audio(saved(data))


def test_names_a_file_that_is_no_audio_or_too_long(saved, monkeypatch):
    for data in (b"", b"Once upon a time"):
        with pytest.raises(InputError, match=r"story.* cannot be read as audio"):
            audio_seconds(saved(data))
    monkeypatch.setattr(audio, "MAX_HOURS", 3 / 3600)
    with pytest.raises(InputError, match="lasts 4 s"):
        audio_seconds(saved(encoded("mp3") * 2))


def test_a_long_recording_is_resampled_as_if_at_once(tmp_path):
    from scipy.signal import resample_poly

    noise = np.random.default_rng(0).uniform(-1, 1, 70 * 22_050 + 17).astype(np.float32)
    soundfile.write(tmp_path / "a.wav", noise, 22_050, "FLOAT")
    expected = resample_poly(noise, 16_000, 22_050)
    np.testing.assert_allclose(load_audio(tmp_path / "a.wav"), expected, atol=1e-6)
