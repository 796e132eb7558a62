"""Words as they sound, to compare two transcripts or to look one up."""

import unicodedata

APOSTROPHES = dict.fromkeys([0x2018, 0x2019, 0x02BC, 0x0060], "'")


def letters(word: str) -> str:
    """A word's letters, marks and digits, in lower case."""
    folded = unicodedata.normalize("NFKC", word).casefold()
    return "".join(character for character in folded if unicodedata.category(character)[0] in "LMN")


def bare(word: str) -> str:
    """A word without the punctuation around it, and with a plain apostrophe within."""
    plain = unicodedata.normalize("NFKC", word).translate(APOSTROPHES)
    return plain.strip("".join(c for c in plain if unicodedata.category(c)[0] not in "LMN")) or word
