"""What every representation of a model has, and what those of text share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.arrays.resampling import LANCZOS_LOBES
from lexicortex.errors import InputError
from lexicortex.features.series import Events
from lexicortex.features.stored import StoryFeatures
from lexicortex.stimulus.timing import Timing, midpoints, resample

if TYPE_CHECKING:
    import h5py
    import pandas as pd

    from lexicortex.features.language_model import LanguageModel


@dataclass(frozen=True)
class BaseRepresentation[Model, Story](ABC):
    """What is taken from a model. A story is its words or, if it ``needs_audio``, that file."""

    name: ClassVar[str]
    needs_network: ClassVar[bool] = True
    """If not, a trained model's embedding table is enough."""
    needs_audio: ClassVar[bool] = False
    width: ClassVar[int | None] = None
    """Its dimensions, unless they are the model's."""

    @abstractmethod
    def open(self, folder: str | Path, dtype: str, untrained: int | None) -> Model:
        """The model, with its weights not yet loaded."""

    def check(self, model: Model) -> None:  # noqa: B027
        """Refuse a model that cannot give it, without loading its weights."""

    @abstractmethod
    def text(self, story: Story, timing: Timing, /) -> list[Any]:
        """All that the model is given, and so the key of the cache."""

    def stimulus(self, story: Story, timing: Timing, /) -> list[Any]:
        """All that a features file is made from, for a later check."""
        return self.text(story, timing)

    @abstractmethod
    def compute(self, model: Model, story: Story, timing: Timing, /) -> StoryFeatures:
        """What is cached."""

    @abstractmethod
    def write(
        self, group: h5py.Group, features: StoryFeatures, story: Story, timing: Timing, /
    ) -> None:
        """Store what `compute` gave, with its place in the stimulus."""

    @property
    def passes(self) -> float:
        """How often a masked model reads each token."""
        return 1


class Representation(BaseRepresentation["LanguageModel", "pd.DataFrame"]):
    """One of a language model. Unless a subclass says otherwise, it reads each TR's words."""

    @abstractmethod
    def extract(self, model: LanguageModel, text: Any) -> StoryFeatures:
        """A row for each item of `text`."""

    def open(self, folder: str | Path, dtype: str, untrained: int | None) -> LanguageModel:
        from lexicortex.features.language_model import LanguageModel  # takes seconds

        return LanguageModel(folder, dtype, untrained)

    def text(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        return replace(timing, start=timing.start - _lead(words, timing) * timing.tr).bin(words)

    def stimulus(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        return timing.bin(words)

    def compute(self, model: LanguageModel, words: pd.DataFrame, timing: Timing) -> StoryFeatures:
        model.check_words(list(words.word))
        return self.extract(model, self.text(words, timing))

    def write(
        self, group: h5py.Group, features: StoryFeatures, words: pd.DataFrame, timing: Timing
    ) -> None:
        lead = _lead(words, timing)
        replace(features, values=features.values[lead:], n_tokens=features.n_tokens[lead:]).write(
            group
        )
        group.update(start=timing.start, earlier=features.values[:lead])


class WordRepresentation(Representation):
    """One that has read the story so far. It lies at words, and not on a grid of TRs."""

    resampling = "lanczos"

    def text(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        return list(words.word)

    def stimulus(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        return [[*pair] for pair in zip(words.word, timing.positions(words).tolist(), strict=True)]

    def write(
        self, group: h5py.Group, features: StoryFeatures, words: pd.DataFrame, timing: Timing
    ) -> None:
        self.resampled(features, timing.positions(words)).write(group)
        group["start"] = timing.start
        Events(features.values, midpoints(words), self.resampling).write(group)

    def resampled(self, features: StoryFeatures, positions: FloatArray) -> StoryFeatures:
        """From a row for each word to one for each TR, as far as the filter goes past the last."""
        n_trs = int(positions.max()) + LANCZOS_LOBES + 1
        values = resample(positions, features.values, n_trs, self.resampling).astype(np.float32)
        counts = resample(positions, 1.0 * features.n_tokens[:, None], n_trs, "sum")
        return replace(features, values=values, n_tokens=counts[:, 0].astype(int))


def choose_layers(layers: Sequence[int | str], depth: int, key: str, folder: Path) -> list[int]:
    """Those that the config's ``key`` names, or else that at two thirds of the depth."""
    if "all" in layers:
        return list(range(depth + 1))
    chosen = sorted(map(int, layers)) or [round(depth * 2 / 3)]
    if not 0 <= chosen[0] <= chosen[-1] <= depth:
        raise InputError(f"{key}: {folder} has layers 0 to {depth}, not {chosen}.")
    return chosen


def _lead(words: pd.DataFrame, timing: Timing) -> int:
    """The TRs with words before row 0, which a run that starts sooner has heard."""
    return max(-int(timing.rows(words).min()), 0)
