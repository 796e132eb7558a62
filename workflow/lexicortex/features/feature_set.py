"""What every feature set has, and what the families of controls share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.stimulus.word_file import WordFile

if TYPE_CHECKING:
    import pandas as pd

type Role = Literal["model", "baseline", "control"]


class FeatureLabels(NamedTuple):
    """What a feature set is called in a study, and what it is there for.

    Attributes
    ----------
    control : its kind, if it is a control
    control_of : the model that such a control is made from, if any
    is_baseline : whether it is one, or a joint fit of some with no model
    """

    model: str
    representation: str
    control: str = ""
    control_of: str = ""
    is_baseline: bool = False

    @property
    def role(self) -> Role:
        return "control" if self.control else "baseline" if self.is_baseline else "model"


@dataclass(frozen=True)
class FeatureSet(ABC):
    """Its fields hold all that its values depend on, with each file as a `Path` or a `WordFile`."""

    follows_onset: ClassVar[bool] = True
    """Whether its rows depend on where a run starts in the stimulus."""

    @abstractmethod
    def at(self, run: Run, n_trs: int) -> FloatArray:
        """Its values at a run's TRs, in the shape (n_trs, n_dimensions)."""

    def layers(self) -> Mapping[int | None, Self]:
        """The versions that a fit must choose among, or else itself alone."""
        return {None: self}

    def origin(self) -> tuple[str, ...]:
        """What must be the same for new stimulus, such as its model's id and revision."""
        return ()

    def width(self) -> int:
        """About its dimensions, without computing it."""
        return 16


@dataclass(frozen=True)
class Control(FeatureSet):
    """One that a model should beat. A study fills the fields ``seed``, ``words`` and ``source``."""

    name: ClassVar[str]
    rivals_decoders: ClassVar[bool] = False
    """Whether it is as hard a target as a model's features, so that their decoders compare."""


@dataclass(frozen=True)
class WordControl(Control):
    """Values at the midpoint of each word, under the Lanczos filter."""

    words: Mapping[str, WordFile]

    @staticmethod
    @abstractmethod
    def values(words: pd.DataFrame) -> FloatArray:
        """An array of shape (n_words, n_dimensions), from `read_words`."""

    def at(self, run: Run, n_trs: int) -> FloatArray:
        words = self.words[run.story].read()
        return run.timing.resample(words, self.values(words), n_trs).astype(np.float32)


@dataclass(frozen=True)
class ModelControl(Control):
    """One for each representation of each model, named as in ``gpt2-shifted``."""

    random_weights: ClassVar[bool] = False
    """Whether ``source`` comes from the model's architecture alone."""

    source: FeatureSet

    def at(self, run: Run, n_trs: int) -> FloatArray:
        return self.source.at(run, n_trs)

    def layers(self) -> Mapping[int | None, Self]:
        return {layer: replace(self, source=own) for layer, own in self.source.layers().items()}

    def origin(self) -> tuple[str, ...]:
        return self.source.origin()

    def width(self) -> int:
        return self.source.width()
