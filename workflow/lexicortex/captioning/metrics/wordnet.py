"""NLTK's reader for a WordNet folder, whether NLTK or the system installed it."""

import io
import warnings
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader

N_LEXICOGRAPHER_FILES = 45


class English(WordNetCorpusReader):
    """Just what synonyms need."""

    def open(self, file: str) -> Any:
        # Debian leaves out the list of the lexicographers' files, whose names METEOR never uses.
        if file == "lexnames":
            return io.StringIO("".join(f"{n} unnamed 0\n" for n in range(N_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """The map serves other languages, and would need NLTK's own copy."""


def open_wordnet(folder: Path) -> English:
    if str(folder) not in nltk.data.path:
        nltk.data.path.append(str(folder))  # NLTK reads only within these
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return English(str(folder), None)
