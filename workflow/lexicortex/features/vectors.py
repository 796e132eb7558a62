"""Static word vectors, from a text file as GloVe, word2vec and fastText write them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import multimode

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.measure import Measure, Measurement
from lexicortex.features.series import Events
from lexicortex.stimulus.spelling import bare
from lexicortex.stimulus.timing import midpoints
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.delimited import HEADER_LINES, SEPARATORS, split_line
from lexicortex.storage.digests import file_digest
from lexicortex.storage.numbers import as_number, as_numbers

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
        """The number of dimensions, and the first vector of each word in any letter case."""
        vectors: dict[str, FloatArray] = {}
        # word2vec cuts long words within a character. No story has those.
        with self.file.open(encoding="utf-8-sig", errors="replace") as file:
            top = list(islice(file, 2 * HEADER_LINES))
            first, separator, width = self._layout(top)
            start = re.compile(rf'\s*"?(.*?)"?\s*{re.escape(separator)}')
            for number, line in enumerate(chain(top[first:], file) if wanted else (), first + 1):
                if (word := start.match(line)) and word[1].lower() in wanted:
                    name, values = _split(line, separator)
                    if name != word[1] and len(values) == width:
                        continue  # a phrase
                    if len(values) != width or not np.isfinite(values).all():
                        raise InputError(
                            f"{self.file}, line {number}: expected {word[1]!r} and {width} "
                            "numbers. Correct the line, or copy the file again."
                        )
                    vectors.setdefault(name, values)
        return width, vectors

    def _layout(self, top: list[str]) -> tuple[int, str, int]:
        """The line of the first vector, the separator, and the dimensions."""

        def usual_width(separator: str) -> int:
            widths = (len(_split(line, separator)[1]) for line in top if re.search(r"\w", line))
            return max(multimode(widths), default=0)

        separator = max(SEPARATORS, key=usual_width)
        if not (width := usual_width(separator)) or "\0" in "".join(top):
            raise InputError(
                f"{self.file} does not hold word vectors as UTF-8 text. Expected a word and its "
                "numbers on each line. Unpack an archive, and save binary vectors as text."
            )
        first = next(n for n, own in enumerate(top) if len(_split(own, separator)[1]) == width)
        is_header = width > 2 and (np.diff(_split(top[first], separator)[1]) == 1).all()
        return first + bool(is_header), separator, width


def _split(line: str, separator: str) -> tuple[str, FloatArray]:
    """A word, which may hold spaces, and the numbers after it."""
    cells = split_line(line.rstrip(f"\r\n {separator}"), separator)
    if (values := as_numbers(cells[1:])) is not None:
        return cells[0], values
    last = max(n for n, cell in enumerate(cells) if as_number(cell) is None)
    return " ".join(cells[: last + 1]), np.array([*map(as_number, cells[last + 1 :])])
