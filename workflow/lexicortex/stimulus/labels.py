"""Labels with times, as any file of words holds them, and what tells words from other labels."""

import re
from collections.abc import Sequence
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

# Pauses and noises. ds003020 also has the mistyped {LS) and (BR}.
MARKER = re.compile(
    r"|!?sil|sp|spn|nsn|sentence_(start|end)|#+|_+|\+\+[^+]+\+\+"
    r"|<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*[})]|\([^{}]*\}",
    re.IGNORECASE,
)
ID = re.compile(r" ?/ ?\d[\w.-]{0,40}$")
VARIANT = re.compile(r"(?<=[^\W\d])\(\d\)$")
"""Which of a dictionary's pronunciations was heard, as in ``the(2)``."""
UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{5}|[\u0e00-\u0eff]{15}")
"""More than a usual word of Chinese or Japanese, or of Thai or Lao, which have no spaces."""
CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,4}):(\d\d(?:\.\d*)?)")
NO_TIME = ("", "n/a", "na", "nan", "none", "null")
BRIEFEST = 0.3
"""The seconds that a word is taken to fill, where a file does not say."""


class Label(NamedTuple):
    """A time that is not known is NaN. ``borrowed`` times are those of the passage around it."""

    text: str
    onset: float = nan
    offset: float = nan
    borrowed: bool = False


def is_marker(text: str) -> bool:
    return MARKER.fullmatch(text.strip()) is not None


def as_time(text: str) -> float | None:
    """A number, as in ``75.5``, ``75.5s`` or ``1:15.5``. NaN if it is missing; None for text."""
    if text.lower() in NO_TIME:
        return nan
    try:
        return float(text.removesuffix("s"))
    except ValueError:
        if not (clock := CLOCK.fullmatch(text)):
            return None
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3])


def without_ids(texts: Sequence[str]) -> list[str]:
    """With plain spaces and, if most are as in ``you / 1.2``, without that ending."""
    texts = [" ".join(text.split()) for text in texts]
    spoken = [text for text in texts if not is_marker(text)]
    if 2 * sum(bool(ID.search(text)) for text in spoken) > len(spoken):
        texts = [ID.sub("", text) for text in texts]
    return [VARIANT.sub("", text) for text in texts]


def are_phrases(texts: Sequence[str]) -> bool:
    """A few such as ``New York`` are not."""
    sizes = np.array([len(text.split()) + len(UNSPACED.findall(text)) for text in texts])
    return bool(np.mean(sizes > 1) > 0.5 or sizes[sizes > 2].sum() > 0.2 * sizes.sum())


def are_varied(texts: Sequence[str]) -> bool:
    """Whether as many differ as words do, and not as few as phones, speakers or conditions."""
    return len(set(texts)) >= min(len(texts) / 2, 2 * sqrt(len(texts)))


def collide(groups: Sequence[Sequence[Label]]) -> bool:
    """Whether one group's words are largely said during others', so that no listener heard all."""
    timed = [[w for w in group if not is_marker(w.text) and w.onset >= 0] for group in groups]
    words = np.array([(w.onset, w.offset, n) for n, group in enumerate(timed) for w in group])
    if not len(words):
        return False
    onsets, offsets, owners = words[np.argsort(words[:, 0], kind="stable")].T
    ends = np.where(offsets > onsets, onsets / 2 + offsets / 2, onsets + BRIEFEST / 2)
    hit = (owners[1:] != owners[:-1]) & (onsets[1:] < ends[:-1])
    both = np.r_[hit, False] | np.r_[False, hit]
    sizes, hits = np.bincount(owners.astype(int)), np.bincount(owners.astype(int), both)
    # A listener's "yes" and "mm" are said during the speaker's words, but they are few.
    return bool(((hits > 0.3 * sizes) & (hits >= max(3, 0.03 * len(words)))).any())
