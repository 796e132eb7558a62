"""What a language model's features are made from: its settings, and each story's stimulus."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lexicortex.errors import InputError
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.words import read_words

type Stimulus = list[list[Any]]
"""The words of each TR or, for states in context, each word with its position in TRs."""


@dataclass(frozen=True)
class Recipe:
    """One representation of one model.

    Attributes
    ----------
    in_context : the arguments of `LanguageModel.in_context`, unless it is ``ie`` or ``hs``
    untrained : the seed of random weights, if those take the place of the model's
    """

    representation: str
    dtype: str = "float32"
    in_context: Mapping[str, Any] | None = None
    untrained: int | None = None

    @property
    def attributes(self) -> dict[str, str]:
        """What a features file records of it."""
        settings = {"in_context": self.in_context, "untrained": self.untrained}
        return {
            "representation": "in_context" if self.in_context else self.representation,
            "dtype": self.dtype,
            **{key: json.dumps(value, sort_keys=True) for key, value in settings.items()},
        }

    def read_stimuli(
        self, words: Mapping[str, str], timing: Mapping[str, Mapping[str, float]], lowercase: bool
    ) -> dict[str, Stimulus]:
        """Each story's stimulus, from the path of its words."""
        stimuli: dict[str, Stimulus] = {}
        for story, path in words.items():
            own, clock = read_words(path, lowercase=lowercase), Timing(**timing[story])
            if (positions := clock.positions(own)).max() < 0:
                raise InputError(f"No word of {story} comes after dataset.start. Check both.")
            timed = [[*pair] for pair in zip(own.word, positions.tolist(), strict=True)]
            stimuli[story] = timed if self.in_context else clock.bin(own)
        return stimuli
