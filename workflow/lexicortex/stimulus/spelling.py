"""Words as they sound, to compare two transcripts."""

import unicodedata


def letters(word: str) -> str:
    """A word's letters, marks and digits, in lower case."""
    folded = unicodedata.normalize("NFKC", word).casefold()
    return "".join(character for character in folded if unicodedata.category(character)[0] in "LMN")
