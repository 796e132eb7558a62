"""Settings for the words: their language, and a file whose content leaves a choice open."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, PlainValidator, PositiveInt

from lexicortex.settings.fields import AnyNumberOf, Choice, Section
from lexicortex.stimulus.word_file import SECONDS


def _check_unit(unit: object) -> str | float:
    if (text := str(unit).strip().lower()) in SECONDS:
        return text
    if not (text.replace(".", "", 1).isdecimal() and float(text) >= 1):
        raise ValueError(
            f"found {unit!r}. Expected s, ms, or the samples in a second, as in 16000."
        )
    return float(text)


def _number_if_digits(column: object) -> object:
    """The command line gives numbers as text."""
    return int(column) if isinstance(column, str) and column.isdecimal() else column


Text = Annotated[str, BeforeValidator(str)]
Role = Choice[Literal["word", "onset", "offset", "duration", "section"]]


class WordFormat(Section):
    tier: AnyNumberOf[Text] = []
    columns: dict[Role, Annotated[PositiveInt | str, BeforeValidator(_number_if_digits)]] = {}
    section: Text | None = None
    unit: Annotated[str | float, PlainValidator(_check_unit)] | None = None


def _check_language(code: str) -> str:
    if not (found := re.fullmatch(r"([a-z]{2,3})([-_]\w+)?", code.lower())):
        raise ValueError(f"found {code!r}. Expected a language's code, such as en, de or zh.")
    return found[1]


Language = Annotated[str, AfterValidator(_check_language)]
