"""Static word vectors, from a user's file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.features.measure import Measure, Measurement
from lexicortex.features.series import Events
from lexicortex.stimulus.spelling import bare
from lexicortex.stimulus.timing import midpoints
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.digests import file_digest

MOST_LACKING = 0.5
"""Some published vectors leave out the commonest words."""


@dataclass(frozen=True)
class WordVectors(Measure):
    """A word is looked up as it is written, then without its punctuation, then in any case.

    One that is not there has zeros.
    """

    file: Path
    words: Mapping[str, WordFile]
    lowercase: bool = True

    def measure(self) -> Iterator[Measurement]:
        stories = {s: own.read(lowercase=self.lowercase) for s, own in self.words.items()}
        spoken = {word for words in stories.values() for word in words.word}
        width, listed = self._read({own.lower() for w in spoken for own in (w, bare(w))})
        folded = {word.lower(): own for word, own in reversed(listed.items())}
        found = {
            word: listed.get(word, listed.get(bare(word), folded.get(bare(word).lower())))
            for word in spoken
        }
        for story, words in stories.items():
            values = [np.zeros(width) if found[w] is None else found[w] for w in words.word]
            yield Measurement(
                story,
                Events(np.array(values, np.float32), midpoints(words)),
                [*map(str, range(width))],
                self.file.name,
                len(words),
                [word for word in words.word if found[word] is None],
            ).covered("Check that the vectors are of the story's language.", MOST_LACKING)

    def check(self) -> Iterator[Measurement]:
        self.width()
        return iter(())

    def digest(self) -> str:
        return file_digest(self.file)

    def width(self) -> int:
        return self._read(set())[0]

    def _read(self, wanted: set[str]) -> tuple[int, dict[str, FloatArray]]:
        from lexicortex.datasets.vector_files import read_vectors  # planning does without pandas

        return read_vectors(self.file, wanted)
