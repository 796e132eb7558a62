"""Which of a file's tiers hold the words, and which the phones."""

import re
from collections.abc import Sequence

from lexicortex.errors import InputError, suggest
from lexicortex.stimulus.labels import Label, collide, is_marker
from lexicortex.stimulus.word_file import WordFile

WORDS = re.compile(r"(?<![a-z])(words?|ort|ortho|orthography|tokens?|tokensalign)(?![a-z])")
OTHER_UNITS = re.compile(r"(?<![a-z])(phon|syll|sent|utt|phrase|mau$|mas$|kan(?![a-z]))")
NOISES = ("br", "cg", "lg", "ls", "ns", "pau", "h#")
"""As aligners label them among phones."""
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


def choose_phones(tiers: Sequence[Tier]) -> list[Label]:
    """Without pauses and noises. Of tiers that label the same speech, the first is read."""
    chosen: list[list[Label]] = []
    for name, labels in tiers:
        if "phon" in name.lower() and not holds_words(name) and not collide([*chosen, labels]):
            chosen.append(labels)
    phones = (label for own in chosen for label in own if not is_marker(label.text))
    return [label for label in phones if label.text.lower() not in NOISES]
