"""How common and how long each word is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from lexicortex.features.measure import Baseline, Measurement
from lexicortex.features.series import Events
from lexicortex.stimulus.spelling import letters
from lexicortex.stimulus.timing import midpoints
from lexicortex.stimulus.word_file import WordFile

RAREST = 1.0
"""In Zipf, for a word that is not listed. No list goes below it."""


@dataclass(frozen=True)
class Frequency(Baseline):
    name = "frequency"

    words: Mapping[str, WordFile]
    language: str = "en"

    def measure(self) -> Iterator[Measurement]:
        from lexicortex.stimulus.languages import check_language, zipf  # slow to import

        for story, file in self.words.items():
            spoken = list((words := file.read()).word)
            check_language(spoken, self.language, file)
            found = zipf(spoken, self.language)
            lengths = [len(letters(word)) for word in spoken]
            values = np.column_stack([np.nan_to_num(found, nan=RAREST), lengths])
            yield Measurement(
                story,
                Events(values, midpoints(words)),
                ["log_frequency", "length"],
                f"wordfreq's list for {self.language!r}",
                len(spoken),
                list(words.word[np.isnan(found)].str.lower()),
            ).covered("Check dataset.language, or give frequencies of your own as features.")
