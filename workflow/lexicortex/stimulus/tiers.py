"""Which of a file's tiers hold the words."""

import re
from collections.abc import Sequence

from lexicortex.errors import InputError, suggest
from lexicortex.stimulus.labels import Label, collide
from lexicortex.stimulus.word_file import WordFile

WORDS = re.compile(r"(?<![a-z])(words?|ort|ortho|orthography|tokens?|tokensalign)(?![a-z])")
OTHER_UNITS = re.compile(r"(?<![a-z])(phon|syll|sent|utt|phrase|mau$|mas$|kan(?![a-z]))")
type Tier = tuple[str, list[Label]]


def holds_words(name: str) -> bool:
    """As ``words``, ``narrator - words`` and WebMAUS's ``ORT-MAU`` do."""
    return WORDS.search(name.lower()) is not None


def holds_other_units(name: str) -> bool:
    return OTHER_UNITS.search(name.lower()) is not None and not holds_words(name)


def choose_tiers(tiers: Sequence[Tier], file: WordFile) -> tuple[list[Label], str]:
    """Their labels, and a note that names them. Listeners hear every speaker, so all are read."""
    names = [name.strip() for name, _ in tiers]
    wanted = [name.lower() for name in file.tier]
    for name in file.tier:
        if name.lower() not in map(str.lower, names):
            raise InputError(f"{file.path} has no tier {name!r}. {suggest(name, names)}")
    chosen = [n for n, name in enumerate(names) if name.lower() in wanted]
    chosen = chosen or [n for n, name in enumerate(names) if holds_words(name)]
    if not chosen and len(names) == 1 and not holds_other_units(names[0]):
        chosen = [0]
    if not wanted and collide([tiers[n][1] for n in chosen]):
        plain = [n for n in chosen if names[n].lower() in ("word", "words")]
        chosen = plain if len(plain) == 1 else []
    if not chosen:
        raise InputError(
            f"{file.path} has the tiers {names}, and it is not clear which holds the words. "
            "Name it in dataset.word_format.tier."
        )
    note = f"tier {' and '.join(repr(names[n]) for n in chosen)}"
    return [label for n in chosen for label in tiers[n][1]], note
