"""Whisper on many chunks at once, with each chunk encoded only once."""

from collections.abc import Sequence
from copy import copy
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import whisper
from torch import Tensor
from whisper.model import Linear
from whisper.timing import find_alignment
from whisper.tokenizer import LANGUAGES, TO_LANGUAGE_CODE, get_tokenizer

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError, suggest
from lexicortex.speech.text import split_punctuation, split_words
from lexicortex.stimulus.audio import RATE
from lexicortex.tensors import speed_up_linear

CACHE_BYTES = 2e9
TEMPERATURES = (0, 0.2, 0.4, 0.6, 0.8)
# openai-whisper's own thresholds for a loop, a poor guess, and no speech.
MAX_COMPRESSION, MIN_LOG_PROBABILITY, NO_SPEECH = 2.4, -1.0, 0.6
UNSPACED = ("zh", "yue", "ja", "th", "lo", "my")


class Listener:
    """A Whisper model and a language. With none given, the first batch decides."""

    def __init__(self, model: Any, language: str | None = None) -> None:
        # Apple's GPUs lack the sparse tensors that the model holds.
        self._half = torch.cuda.is_available()
        self._model = model.to("cuda" if self._half else "cpu")
        if not self._half:
            speed_up_linear(model, Linear)
        self.language = _language_code(model, language)
        sizes = model.dims
        cache = 8 * sizes.n_text_layer * sizes.n_audio_ctx * sizes.n_text_state
        self.batch_size = int(np.clip(CACHE_BYTES / cache, 1, 32))

    def encode(self, audio: FloatArray) -> Tensor:
        """The encoder's states for at most 30 s."""
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(audio), self._model.dims.n_mels)
        mel = mel.to(self._model.device, torch.float16 if self._half else torch.float32)
        return self._model.encoder(mel[None])[0]

    def hear(self, states: Sequence[Tensor]) -> list[str]:
        """The text of each chunk. One that loops, or is a poor guess, is sampled again."""
        if not self.language:
            _, guesses = self._model.detect_language(torch.stack(states[:8]))
            self.language = max(guesses[0], key=lambda code: sum(own[code] for own in guesses))
        best: dict[int, Any] = {}
        waiting = list(range(len(states)))
        options = {"language": self.language, "without_timestamps": True, "fp16": self._half}
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            for temperature in TEMPERATURES:
                batch = torch.stack([states[number] for number in waiting])
                results = self._model.decode(batch, temperature=temperature, **options)
                for number, result in zip(waiting, results, strict=True):
                    best[number] = max(best.get(number, result), result, key=_quality)
                waiting = [n for n in waiting if not (_sound(best[n]) or _no_speech(best[n]))]
                if not waiting:
                    break
        return ["" if _no_speech(result) else result.text for result in best.values()]

    def words(self, text: str) -> list[str]:
        """Split a text at spaces or, in a language without them, into Whisper's tokens."""
        if self.language not in UNSPACED:
            return split_words(text.split())
        pieces, _ = self._tokenizer().split_tokens_on_unicode(self._tokens(text))
        return split_words([part for piece in pieces for part in piece.split()])

    def place(self, words: Sequence[str], states: Tensor, n_samples: int) -> FloatArray:
        """Each word's onset and offset within its chunk, and its probability: (n_words, 3)."""
        space = "" if self.language in UNSPACED else " "
        tokens: list[int] = []
        spans = []
        for word in words:
            spoken, punctuation = split_punctuation(word)
            start = len(tokens)
            tokens += self._tokens(space + spoken)
            spans.append(slice(start, len(tokens)))
            tokens += self._tokens(punctuation)
        tokenizer = copy(self._tokenizer())
        if len(tokens) > self._model.dims.n_text_ctx - len(tokenizer.sot_sequence) - 2:
            raise InputError(
                f"{len(words)} words from {' '.join(words[:8])!r} on fall within "
                f"{n_samples / RATE:.0f} s. Remove any passage that is not spoken."
            )
        # With a word for each token, Whisper's own way to split and merge words plays no part.
        tokenizer.split_to_word_tokens = lambda own: (own, [[token] for token in own])
        with patch.object(self._model.encoder, "forward", lambda encoded: encoded):
            n_frames = n_samples // whisper.audio.HOP_LENGTH
            timed = find_alignment(self._model, tokenizer, tokens, states, n_frames)
        start, end, probability = np.array([(t.start, t.end, t.probability) for t in timed]).T
        return np.array([(start[s][0], end[s][-1], probability[s].mean()) for s in spans])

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


def _quality(result: Any) -> tuple[bool, float]:
    return result.compression_ratio <= MAX_COMPRESSION, result.avg_logprob


def _sound(result: Any) -> bool:
    return _quality(result) >= (True, MIN_LOG_PROBABILITY)


def _no_speech(result: Any) -> bool:
    return result.no_speech_prob > NO_SPEECH and result.avg_logprob < MIN_LOG_PROBABILITY
