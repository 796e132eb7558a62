"""What every representation of a language model has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from lexicortex.features.stored import StoryFeatures
from lexicortex.stimulus.timing import Timing

if TYPE_CHECKING:
    import h5py
    import pandas as pd

    from lexicortex.features.language_model import LanguageModel


@dataclass(frozen=True)
class Representation(ABC):
    """What is taken from a model. Unless a subclass says otherwise, it reads each TR's words."""

    name: ClassVar[str]
    needs_network: ClassVar[bool] = True
    """If not, a trained model's embedding table is enough."""

    @abstractmethod
    def extract(self, model: LanguageModel, text: Any) -> StoryFeatures:
        """A row for each item of `text`."""

    def check(self, model: LanguageModel) -> None:  # noqa: B027
        """Refuse a model that cannot give it, without loading its weights."""

    def text(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        """All that the model is given, and so the key of the cache."""
        return replace(timing, start=timing.start - _lead(words, timing) * timing.tr).bin(words)

    def stimulus(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        """All that a features file is made from, for a later check."""
        return timing.bin(words)

    def write(
        self, group: h5py.Group, features: StoryFeatures, words: pd.DataFrame, timing: Timing
    ) -> None:
        """Store what `extract` gave, with its place in the stimulus."""
        lead = _lead(words, timing)
        replace(features, values=features.values[lead:], n_tokens=features.n_tokens[lead:]).write(
            group
        )
        group.update(start=timing.start, earlier=features.values[:lead])

    @property
    def passes(self) -> float:
        """How often a masked model reads each token."""
        return 1


def _lead(words: pd.DataFrame, timing: Timing) -> int:
    """The TRs with words before row 0, which a run that starts sooner has heard."""
    return max(-int(timing.rows(words).min()), 0)
