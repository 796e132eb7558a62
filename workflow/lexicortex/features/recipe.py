"""What a model's features are made from: its settings, and each story's words or audio."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexicortex.errors import InputError
from lexicortex.features.representation import BaseRepresentation
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.word_file import WordFile

if TYPE_CHECKING:
    import pandas as pd

type Stories = Mapping[str, tuple[pd.DataFrame | Path, Timing]]
"""Each story's words or audio, and the TRs that those are stored at."""


@dataclass(frozen=True)
class Recipe:
    """One representation of one model.

    Attributes
    ----------
    untrained : the seed of random weights, if those take the place of the model's
    """

    representation: BaseRepresentation[Any, Any]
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

    def read_stories(
        self, files: Mapping[str, WordFile | Path], timing: Mapping[str, Timing]
    ) -> Stories:
        """Words are read, and audio is left to the model."""
        stories = {}
        for story, own in files.items():
            heard = own if isinstance(own, Path) else own.read(lowercase=self.lowercase)
            if not isinstance(heard, Path) and timing[story].positions(heard).max() < 0:
                raise InputError(f"No word of {story} comes after dataset.start. Check both.")
            stories[story] = heard, timing[story]
        return stories
