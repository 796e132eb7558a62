"""Audio files, as the mono 16 kHz signal that speech models hear."""

import mmap
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError

RATE = 16_000
MAX_HOURS, PIECE_SECONDS = 6, 30
ID3_TAG = rb"ID3[\x02-\x04]\x00.(?P<size>[\x00-\x7f]{4})[A-Z]{2}"
BEGINNINGS = {
    "wav": [rb"RIFF....WAVE"],
    "flac": [rb"fLaC[\x00\x80]\x00\x00\x22"],
    "ogg": [rb"OggS\x00\x02"],
    "mp3": [ID3_TAG, rb"\xff[\xe2-\xfb].{4}\x00{7,32}(?:Xing|Info)"],
}
"""How a file of each format begins. In an MP3, that is a tag or the frame that holds its length."""
HEADER_BYTES = 512
MP3_DELAY = 1105
"""Samples that LAME and a decoder put before the sound, where no header gives their number."""
LONGEST_JUMP = 0.1
"""Seconds. Vorbis's time stamps are off by part of a frame in an intact file."""


def audio_seconds(path: str | Path) -> float:
    """The length of a recording, from its packets: headers can be wrong, and decoding is slow."""
    seconds = 0.0
    with _readable(path):
        for stream in _streams(path):
            seconds -= _unstated_delay(stream)
            for packet in _packets(stream):
                seconds += (packet.duration or 0) * float(packet.time_base or 0)
                if packet.has_sidedata("skip_samples"):
                    padding = struct.unpack_from("<II", packet.get_sidedata("skip_samples"))
                    seconds -= sum(padding) / stream.cctx.rate
    if not 0 < seconds <= MAX_HOURS * 3600:
        raise InputError(
            f"{path} lasts {max(seconds, 0):g} s. Expected one story of at most {MAX_HOURS} hours."
        )
    return round(seconds, 6)


def load_audio(path: str | Path) -> FloatArray:
    """Average the channels, and resample to `RATE`. A file that is cut short gives what it has."""
    audio_seconds(path)
    parts = []
    with _readable(path):
        for stream in _streams(path):
            signal = np.concatenate(list(_mono(_frames(stream))))
            if stream.cctx.name == "vorbis":  # FFmpeg trims some ms too much off a single page
                missing = (stream.duration or 0) * RATE / stream.cctx.rate - len(signal)
                signal = np.pad(signal, (0, round(missing) * (0 < missing < LONGEST_JUMP * RATE)))
            parts.append(signal[round(_unstated_delay(stream) * RATE) :])
    return np.concatenate(parts) if parts[1:] else parts[0]


def load_sound(path: str | Path) -> FloatArray:
    """`load_audio` for features, which would all stand still on silence."""
    if not (audio := load_audio(path)).any():
        raise InputError(
            f"{path} is silent throughout, or its channels cancel. Give the audio that was heard."
        )
    return audio


@contextmanager
def _readable(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as audio: {getattr(error, 'strerror', error)}. "
            "Save it again as WAV, FLAC, MP3 or Ogg."
        ) from error


def _streams(path: str | Path) -> Iterator[av.AudioStream]:
    """The audio of each file that was joined into this one.

    Given them as one, FFmpeg stops after the first WAV, fails where an Ogg changes its rate, and
    keeps the encoder's delay of each later MP3.
    """
    with av.open(f"file:{path}") as container:
        kind = container.format.name
    with (
        Path(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        for start, end in pairwise(_edges(data, kind)):
            overrun = kind == "wav" and _outruns_header(data, start, end)
            with av.open(
                f"subfile,,start,{start},end,{end},,:file:{path}",
                format=kind,
                container_options={"ignore_length": "1"} if overrun else {},
            ) as container:
                if not container.streams.audio:
                    raise ValueError("it has no sound track")
                yield container.streams.audio[0]


def _edges(data: mmap.mmap, kind: str) -> list[int]:
    """Where each file begins, and the last ends. Marks in or just after a header begin none."""
    marks = [m for mark in BEGINNINGS.get(kind, []) for m in re.finditer(mark, data, re.DOTALL)]
    marks += filter(None, [re.match(ID3_TAG, data, re.DOTALL)])
    starts, header_end = [0], HEADER_BYTES
    for mark in sorted(marks, key=re.Match.start):
        if mark.start() > header_end:
            starts.append(mark.start())
        digits = reversed(mark.groupdict().get("size", b""))
        tag = sum(digit * 128**place for place, digit in enumerate(digits))
        header_end = max(header_end, mark.start() + tag + HEADER_BYTES)
    ends_with_header = len(starts) > 1 and header_end >= len(data)
    return starts if ends_with_header else [*starts, len(data)]


def _outruns_header(data: mmap.mmap, start: int, end: int) -> bool:
    """Whether a WAV's samples go on past their stated length, as when a recorder was cut off."""
    previous, position = b"", data.find(b"WAVE", start) + 4
    while position + 8 <= end:
        name, size = struct.unpack_from("<4sI", data, position)
        position += 8 + size + size % 2
        if previous == b"data":
            is_chunk = re.fullmatch(rb"[\w ]{4}", name) and position <= end + 1
            return not (is_chunk or name.startswith((b"ID3", b"TAG")))
        previous = name
    return False


def _packets(stream: av.AudioStream) -> Iterator[av.Packet[av.AudioStream]]:
    return cast(InputContainer, stream.container).demux(stream)


def _unstated_delay(stream: av.AudioStream) -> float:
    is_bare_mp3 = stream.container.format.name == "mp3" and not stream.start_time
    return MP3_DELAY / stream.cctx.rate if is_bare_mp3 else 0


def _frames(stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    """Either end may hold part of a packet. One lost between them would shift all that follows."""
    end, broken = None, False
    for packet in _packets(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            frames, broken = [], end is not None
        for frame in frames:
            start = frame.time or end or 0.0
            if end is not None and (broken or start > end + LONGEST_JUMP):
                raise ValueError(f"it is damaged after {end:.1f} s")
            end = start + frame.samples / frame.rate
            yield frame


def _mono(frames: Iterator[av.AudioFrame]) -> Iterator[FloatArray]:
    for (rate, _), alike in groupby(frames, lambda frame: (frame.rate, frame.layout.name)):
        to_float = av.AudioResampler("flt", frame_size=2**16)
        blocks = (
            block.to_ndarray().reshape(block.samples, -1).mean(axis=1)
            for frame in chain(alike, [None])
            for block in to_float.resample(frame)
        )
        yield from _resampled(blocks, rate)


def _resampled(blocks: Iterator[FloatArray], rate: int) -> Iterator[FloatArray]:
    """A piece at a time. Pieces start on whole seconds and overlap, so the joins do not show."""
    from scipy.signal import resample_poly  # slow to import, and checks decode nothing

    held, done = np.empty(0, np.float32), 0
    for block in blocks:
        if (whole := len(held := np.concatenate([held, block])) // rate - 1) >= PIECE_SECONDS:
            yield resample_poly(held, RATE, rate)[done * RATE : whole * RATE]
            held, done = held[(whole - 1) * rate :], 1
    yield resample_poly(held, RATE, rate)[done * RATE :]
