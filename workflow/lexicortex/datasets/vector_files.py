"""A text file of word vectors, as GloVe, word2vec and fastText write them."""

import re
from itertools import chain, islice
from pathlib import Path
from statistics import multimode

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.storage.delimited import HEADER_LINES, SEPARATORS, split_line
from lexicortex.storage.numbers import as_number, as_numbers


def read_vectors(path: Path, wanted: set[str]) -> tuple[int, dict[str, FloatArray]]:
    """The number of dimensions, and the first vector of each wanted word in any letter case."""
    vectors: dict[str, FloatArray] = {}
    # word2vec cuts long words within a character. No story has those.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        top = list(islice(file, 2 * HEADER_LINES))
        first, separator, width = _layout(path, top)
        start = re.compile(rf'\s*"?(.*?)"?\s*{re.escape(separator)}')
        for number, line in enumerate(chain(top[first:], file) if wanted else (), first + 1):
            if (word := start.match(line)) and word[1].lower() in wanted:
                name, values = _split(line, separator)
                if name != word[1] and len(values) == width:
                    continue  # a phrase
                if len(values) != width or not np.isfinite(values).all():
                    raise InputError(
                        f"{path}, line {number}: expected {word[1]!r} and {width} "
                        "numbers. Correct the line, or copy the file again."
                    )
                vectors.setdefault(name, values)
    return width, vectors


def _layout(path: Path, top: list[str]) -> tuple[int, str, int]:
    """The line of the first vector, the separator, and the dimensions."""

    def usual_width(separator: str) -> int:
        widths = (len(_split(line, separator)[1]) for line in top if re.search(r"\w", line))
        return max(multimode(widths), default=0)

    separator = max(SEPARATORS, key=usual_width)
    if not (width := usual_width(separator)) or "\0" in "".join(top):
        raise InputError(
            f"{path} does not hold word vectors as UTF-8 text. Expected a word and its "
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
