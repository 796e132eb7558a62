"""How common each word is in a language, and whether a story is in the language that is named.

The frequencies are those of the wordfreq package.
"""

from collections.abc import Sequence

import numpy as np
from wordfreq import available_languages, get_frequency_dict, word_frequency

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.stimulus.spelling import bare

UNSPACED = ("ja", "ko", "zh")
"""Their tokenizers are programs of their own, and a story is in words already."""
RUNNING_SPEECH, CLEARLY = 5.5, 0.5
"""In mean Zipf: what no other language need be tried above, and by how much one must be ahead."""


def zipf(words: Sequence[str], language: str, wordlist: str = "best") -> FloatArray:
    """The log₁₀ of each word's count in a billion words, or NaN if the list lacks it."""
    if language not in (covered := available_languages()):
        raise InputError(
            f"there are no word frequencies for the language {language!r}, but only for "
            f"{', '.join(sorted(covered))}. Set dataset.language, or give your own as features."
        )

    def frequency(word: str) -> float:
        if language in UNSPACED:
            return get_frequency_dict(language, wordlist).get(word.casefold(), 0)
        return word_frequency(word, language, wordlist)

    known = {word: frequency(bare(word)) or np.nan for word in set(words)}
    return 9 + np.log10([known[word] for word in words])


def check_language(words: Sequence[str], language: str, source: object) -> None:
    """A language's list holds many foreign words too, so a count of those it lacks cannot tell."""

    def fit(language: str) -> float:
        return float(np.nan_to_num(zipf(words[:2000], language, "small"), nan=1).mean())

    if (named := fit(language)) < RUNNING_SPEECH:
        best = max(available_languages(), key=fit)
        if fit(best) > named + CLEARLY:
            raise InputError(
                f"the words in {source} look like the language {best!r}, and not like "
                f"{language!r}. Set dataset.language."
            )
