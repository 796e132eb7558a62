"""Feature sets that need no network: baselines, and a user's own tables and word vectors."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.errors import InputError
from lexicortex.features.feature_set import FeatureSet
from lexicortex.features.series import Events, Frames, read_series
from lexicortex.storage.hdf5 import create_stored, open_stored

MOST_LACKING = 0.2
N_EXAMPLES = 8


class Measurement(NamedTuple):
    """One story's values.

    Attributes
    ----------
    source : what they were read from or looked up in, as a reader is told
    n_words, lacking : the words that were looked up, and those that were not found
    """

    story: str
    series: Events | Frames
    columns: Sequence[str]
    source: str
    n_words: int = 0
    lacking: Sequence[str] = ()

    @property
    def examples(self) -> str:
        return " ".join(word for word, _ in Counter(self.lacking).most_common(N_EXAMPLES))

    def __str__(self) -> str:
        counted = f"; {len(self.lacking):,} of {self.n_words:,} words not found"
        return self.source + counted * bool(self.n_words) + f": {self.examples}" * any(self.lacking)

    def covered(self, advice: str, most: float = MOST_LACKING) -> Measurement:
        """Itself, unless so many words are lacking that its values would say little."""
        if len(self.lacking) > most * self.n_words:
            raise InputError(f"{self.story}: {self}. At most {most:.0%} may be. {advice}")
        return self


@dataclass(frozen=True)
class Measure(ABC):
    """What makes such a feature set. Each file is a `Path` or a `WordFile` in its fields."""

    @abstractmethod
    def measure(self) -> Iterator[Measurement]:
        """Each story in turn, with the same columns."""

    def check(self) -> Iterator[Measurement]:
        """As much of `measure` as is quick."""
        return self.measure()

    def width(self) -> int:
        return max((len(own.columns) for own in self.check()), default=1)

    def digest(self) -> str:
        """Of any file that it would read for other stories too."""
        return ""


@dataclass(frozen=True)
class Baseline(Measure):
    """A study fills the fields ``words`` and ``audio``, by story, and ``language``."""

    name: ClassVar[str]
    needs_audio: ClassVar[bool] = False


def write_measures(path: Path, measure: Measure) -> list[tuple[str, str, int, int, str]]:
    """Give each story with its source, its words, those not found, and examples of these."""
    rows = []
    with create_stored(path, "measures") as file:
        file.attrs["digest"] = measure.digest()
        for own in measure.measure():
            own.series.write(group := file.create_group(own.story))
            group["columns"] = list(own.columns)
            rows.append((own.story, own.source, own.n_words, len(own.lacking), own.examples))
    return rows


@dataclass(frozen=True)
class Measured(FeatureSet):
    """The stored values of a `Measure`."""

    file: Path

    def at(self, run: Run, n_trs: int) -> FloatArray:
        with open_stored(self.file, "measures") as file:
            return read_series(file[run.story]).at(run.timing, n_trs)

    def origin(self) -> tuple[str, ...]:
        with open_stored(self.file, "measures") as file:
            story = next(iter(file.values()))
            kind = "events" if "word_values" in story else "a signal or stretches"
            return kind, file.attrs["digest"], *story["columns"].asstr()

    def width(self) -> int:
        with open_stored(self.file, "measures") as file:
            return len(next(iter(file.values()))["columns"])
