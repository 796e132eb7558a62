"""What a language model's features are made from: its settings, and each story's words."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from lexicortex.errors import InputError
from lexicortex.features.representation import Representation
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.word_file import WordFile

if TYPE_CHECKING:
    import pandas as pd

type Stories = Mapping[str, tuple[pd.DataFrame, Timing]]
"""Each story's words, and the TRs that those are stored at."""


@dataclass(frozen=True)
class Recipe:
    """One representation of one model.

    Attributes
    ----------
    untrained : the seed of random weights, if those take the place of the model's
    """

    representation: Representation
    dtype: str = "float32"
    untrained: int | None = None
    lowercase: bool = True

    @property
    def needs_network(self) -> bool:
        return self.representation.needs_network or self.untrained is not None

    @property
    def attributes(self) -> dict[str, str]:
        """What a features file records of it."""
        settings = {"in_context": asdict(self.representation) or None, "untrained": self.untrained}
        return {
            "representation": self.representation.name,
            "dtype": self.dtype,
            **{key: json.dumps(value, sort_keys=True) for key, value in settings.items()},
        }

    def read_stories(self, words: Mapping[str, WordFile], timing: Mapping[str, Timing]) -> Stories:
        stories = {s: (own.read(lowercase=self.lowercase), timing[s]) for s, own in words.items()}
        for story, (own, clock) in stories.items():
            if clock.positions(own).max() < 0:
                raise InputError(f"No word of {story} comes after dataset.start. Check both.")
        return stories
