"""Whisper on many chunks at once, with each chunk encoded only once."""

import zlib
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import torch
import whisper
from torch import Tensor
from whisper.timing import find_alignment
from whisper.tokenizer import LANGUAGES, TO_LANGUAGE_CODE, get_tokenizer

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError, suggest
from lexicortex.speech.text import not_spoken, split_punctuation, split_words
from lexicortex.speech.weights import speed_up
from lexicortex.stimulus.audio import RATE
from lexicortex.stimulus.spelling import letters

CACHE_BYTES = 2e9
TEMPERATURES = (0, 0.2, 0.4, 0.6, 0.8)
# openai-whisper's own thresholds for a loop, a poor guess, and no speech.
MAX_COMPRESSION, MIN_LOG_PROBABILITY, NO_SPEECH = 2.4, -1.0, 0.6
UNSPACED = ("zh", "yue", "ja", "th", "lo", "my")
SHORTEST_SURE = 20
"""Letters. In music, Whisper is often sure of "Thank you"."""


class Heard(NamedTuple):
    text: str
    cut_off: bool
    """Whisper ran out of tokens, so the end of the text is missing."""
    sure: bool
    """The text is good enough to show that there is speech."""


class Recognizer:
    """A Whisper model and a language. With none given, the first batch decides."""

    def __init__(self, model: Any, language: str | None = None) -> None:
        # Apple's GPUs lack the sparse tensors that the model holds.
        self._half = torch.cuda.is_available()
        self._model = model.to("cuda" if self._half else "cpu")
        if not self._half:
            speed_up(model)
        self.language = _language_code(model, language)
        sizes = model.dims
        self._most_heard = sizes.n_text_ctx // 2
        cache = 8 * sizes.n_text_layer * sizes.n_audio_ctx * sizes.n_text_state
        self.batch_size = int(np.clip(CACHE_BYTES / cache, 1, 32))

    def encode(self, audio: FloatArray) -> Tensor:
        """The encoder's states for at most 30 s."""
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(audio), self._model.dims.n_mels)
        mel = mel.to(self._model.device, torch.float16 if self._half else torch.float32)
        return self._model.encoder(mel[None])[0]

    def hear(self, states: Sequence[Tensor], *, retry: bool) -> list[Heard]:
        """Each chunk's text. With ``retry``, a loop or a poor guess is sampled again."""
        if not self.language:
            _, guesses = self._model.detect_language(torch.stack(states[:8]))
            self.language = max(guesses[0], key=lambda code: sum(own[code] for own in guesses))
        best: dict[int, Any] = {}
        waiting = list(range(len(states)))
        options = {"language": self.language, "without_timestamps": True, "fp16": self._half}
        options["sample_len"] = self._most_heard
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            for temperature in TEMPERATURES if retry else TEMPERATURES[:1]:
                batch = torch.stack([states[number] for number in waiting])
                results = self._model.decode(batch, temperature=temperature, **options)
                for number, result in zip(waiting, results, strict=True):
                    best[number] = max(best.get(number, result), result, key=_quality)
                waiting = [n for n in waiting if not self._settled(best[n])]
                if not waiting:
                    break
        return [self._heard(result) for result in best.values()]

    def words(self, text: str) -> list[str]:
        """Split a text at spaces or, in a language without them, into Whisper's tokens."""
        if self.language not in UNSPACED:
            return split_words(text.split())
        pieces, _ = self._tokenizer().split_tokens_on_unicode(self._tokens(text))
        return split_words([part for piece in pieces for part in piece.split()])

    def can_place(self, words: Sequence[str]) -> bool:
        """Whether the decoder takes so many tokens at once."""
        room = self._model.dims.n_text_ctx - len(self._tokenizer().sot_sequence) - 2
        return len(self._word_tokens(words)[0]) <= room

    def place(self, words: Sequence[str], states: Tensor, seconds: float) -> FloatArray:
        """Each word's onset and offset within its chunk, and its probability: (n_words, 3)."""
        if not self.can_place(words):
            raise not_spoken(words, seconds)
        tokens, spans = self._word_tokens(words)
        tokenizer = copy(self._tokenizer())
        # With a word for each token, Whisper's own way to split and merge words plays no part.
        tokenizer.split_to_word_tokens = lambda own: (own, [[token] for token in own])
        threads = torch.get_num_threads()
        with patch.object(self._model.encoder, "forward", lambda encoded: encoded):
            n_frames = int(max(seconds, 0.25) * RATE) // whisper.audio.HOP_LENGTH
            timed = find_alignment(self._model, tokenizer, tokens, states, n_frames)
        torch.set_num_threads(threads)  # numba's first call gives OpenMP every core of the machine
        start, end, probability = np.array([(t.start, t.end, t.probability) for t in timed]).T
        return np.array([(start[s][0], end[s][-1], probability[s].mean()) for s in spans])

    def _cut_off(self, result: Any) -> bool:
        return len(result.tokens) >= self._most_heard

    def _settled(self, result: Any) -> bool:
        """A text that is cut off is not sampled again: a sample that skips words would win."""
        return (
            _sound(result) or _no_speech(result) or (self._cut_off(result) and not _loops(result))
        )

    def _heard(self, result: Any) -> Heard:
        text = "" if _no_speech(result) else result.text
        sure = _sound(result) and result.no_speech_prob <= NO_SPEECH
        return Heard(text, self._cut_off(result), sure and len(letters(text)) >= SHORTEST_SURE)

    def _word_tokens(self, words: Sequence[str]) -> tuple[list[int], list[slice]]:
        """The tokens of all words, and which of them each word's sound takes."""
        space = "" if self.language in UNSPACED else " "
        tokens: list[int] = []
        spans = []
        for word in words:
            spoken, punctuation = split_punctuation(word)
            start = len(tokens)
            tokens += self._tokens(space + spoken)
            spans.append(slice(start, len(tokens)))
            tokens += self._tokens(punctuation)
        return tokens, spans

    def _tokenizer(self) -> Any:
        model = self._model
        return get_tokenizer(
            model.is_multilingual, num_languages=model.num_languages, language=self.language
        )

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer().encode(text, disallowed_special=())


def _language_code(model: Any, language: str | None) -> str | None:
    codes = list(LANGUAGES)[: model.num_languages if model.is_multilingual else 1]
    if not language:
        return None if model.is_multilingual else "en"
    known = {code: code for code in codes}
    known |= {name: code for name, code in TO_LANGUAGE_CODE.items() if code in codes}
    if language.lower() not in known:
        raise InputError(
            f"transcription.language: this model has no {language!r}. {suggest(language, known)}"
        )
    return known[language.lower()]


def _loops(result: Any) -> bool:
    """Whisper's test, with a byte for each character. In UTF-8, plain Hindi compresses as well."""
    text = bytes(ord(character) % 256 for character in result.text)
    return len(text) > MAX_COMPRESSION * len(zlib.compress(text))


def _quality(result: Any) -> tuple[bool, float]:
    return not _loops(result), result.avg_logprob


def _sound(result: Any) -> bool:
    return _quality(result) >= (True, MIN_LOG_PROBABILITY)


def _no_speech(result: Any) -> bool:
    return result.no_speech_prob > NO_SPEECH and result.avg_logprob < MIN_LOG_PROBABILITY
