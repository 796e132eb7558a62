"""How each phone is made, from its symbol in ARPAbet or in the International Phonetic Alphabet."""

# ruff: noqa: RUF001
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from lexicortex.arrays import FloatArray

CHART = {
    "labial": "pbmɱɸβfvʋʙwɥʍɓ",
    "dental": "θð",
    "alveolar": "tdnszrɾɹlɫɬɮɗ",
    "postalveolar": "ʃʒɕʑʈɖɳʂʐɽɻɭ",
    "palatal": "cɟɲçʝjʎɥ",
    "dorsal": "kgɡŋxɣɰʟwʍqɢɴχʁʀ",
    "glottal": "ħʕʔhɦ",
    "plosive": "pbtdʈɖcɟkgɡqɢʔɓɗ",
    "nasal": "mɱnɳɲŋɴ",
    "fricative": "ɸβfvθðszʃʒɕʑʂʐçʝxɣχʁħʕhɦɬɮʍ",
    "approximant": "ʋɹɻjɰwɥlɫɭʎʟɚɝ",
    "lateral": "lɫɭʎʟɬɮ",
    "tap_or_trill": "ʙrʀɾɽ",
    "voiceless": "ptʈckqʔɸfθsʃɕʂçxχħhɬʍ",
    "high": "iyɪʏɨʉɯuʊ",
    "mid": "eøɛœɘɵəɜɞɚɝɤoʌɔ",
    "low": "æaɶɐɑɒ",
    "front": "iyɪʏeøɛœæɶ",
    "central": "ɨʉɘɵəɜɞɚɝɐa",
    "back": "ɯuʊɤoʌɔɑɒ",
    "rounded": "yʏøœɶʉɵɞuʊoɔɒ",
}
"""The symbols that have each feature."""
SYMBOLS = frozenset("".join(CHART.values()))
LIGATURES = str.maketrans({"ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz"})
ARPABET = dict(
    pair.split("=")
    for pair in """
    aa=ɑ ae=æ ah=ʌ ah0=ə ao=ɔ aw=aʊ ax=ə axr=ɚ ay=aɪ eh=ɛ er=ɝ ey=eɪ ih=ɪ ix=ɨ iy=i ow=oʊ oy=ɔɪ uh=ʊ
    uw=u ux=ʉ b=b ch=tʃ d=d dh=ð dx=ɾ el=l em=m en=n f=f g=ɡ hh=h jh=dʒ k=k l=l m=m n=n ng=ŋ p=p q=ʔ
    r=ɹ s=s sh=ʃ t=t th=θ v=v w=w y=j z=z zh=ʒ
    """.split()  # noqa: SIM905
)
MOSTLY = 0.9
type Alphabet = Callable[[str], FloatArray | None]
"""From a phone to its row of `CHART`, or to None if it is not known."""


@cache
def ipa(phone: str) -> FloatArray | None:
    """An affricate or a diphthong is the mean of its parts. Diacritics play no part."""
    whole = unicodedata.normalize("NFC", phone.strip()).translate(LIGATURES)
    parts = [c if c in SYMBOLS else unicodedata.normalize("NFD", c)[0] for c in whole]
    parts = [c for c in parts if c in SYMBOLS or unicodedata.category(c) in ("Ll", "Lu", "Po")]
    if not (0 < len(parts) <= 3 and SYMBOLS.issuperset(parts)):
        return None
    return np.mean([[part in own for own in CHART.values()] for part in parts], axis=0)


@cache
def arpabet(phone: str) -> FloatArray | None:
    """With its stress or without, and with Kaldi's place in the word, as in ``AH0_B``."""
    plain = phone.strip().lower().partition("_")[0]
    return ipa(ARPABET.get(plain) or ARPABET.get(plain.rstrip("012"), ""))


def alphabet_of(phones: Sequence[str]) -> Alphabet | None:
    for alphabet in (arpabet, ipa):
        if sum(alphabet(phone) is not None for phone in phones) > MOSTLY * len(phones):
            return alphabet
    return None
