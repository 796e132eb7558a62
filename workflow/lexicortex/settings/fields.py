"""The kinds of value that a config holds."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from lexicortex.errors import suggest

T = TypeVar("T")


class Section(BaseModel):
    """A part of the config. An unknown key is an error, and a key left empty takes its default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, section: Any) -> Any:
        if not isinstance(section, dict):
            return section
        return {k: v for k, v in section.items() if v is not None or k not in cls.model_fields}

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_truth_values(cls, value: Any, info: ValidationInfo) -> Any:
        """Pydantic would take true for the number 1."""
        is_switch = cls.model_fields[str(info.field_name)].annotation in (bool, bool | None)
        if not is_switch and any(isinstance(item, bool) for item in _listed(value)):
            raise ValueError(
                f"found {value!r}, but this is not a switch. YAML reads yes, no, on and off as "
                "true and false, so put such a name in quotes."
            )
        return value


def check_name(name: str) -> str:
    """Names become file names, and parts of Snakemake's patterns."""
    if not name or name.startswith(".") or re.search(r"[/\\{},\x00-\x1f]", name):
        raise ValueError(
            f"{name!r} cannot be a name, because names become file names. Use one that does not "
            "start with a dot, and has no slash, brace or comma. Write a list as [first, second]."
        )
    return name


def check_distinct[T](items: Sequence[T]) -> Sequence[T]:
    """Letter case does not count, since many file systems ignore it."""
    counts = Counter(str(item).lower() for item in items)
    if twice := [item for item in items if counts[str(item).lower()] > 1]:
        raise ValueError(f"{twice[0]!r} is listed twice. Remove or rename one.")
    return items


def one_of(choices: Collection[str]) -> Callable[[str], str]:
    """A check for a name from a registry."""

    def check(name: str) -> str:
        if name not in choices:
            raise ValueError(f"{name!r} is not known. {suggest(name, choices)}")
        return name

    return check


def with_fields[Kind](kind: type[Kind], **available: Any) -> Kind:
    """Give a dataclass only the values that it declares, so that it depends on no others."""
    declared = {field.name for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in available.items() if name in declared})


def _listed(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, list | tuple | range) else [value]


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _expand_home(path: str) -> str:
    return str(Path(path).expanduser()) if path.startswith("~") else path


Name = Annotated[str, AfterValidator(check_name)]
PathText = Annotated[
    str, Field(min_length=1), BeforeValidator(_path_as_text), AfterValidator(_expand_home)
]
Choice = Annotated[T, BeforeValidator(_lower_case)]
AnyNumberOf = Annotated[list[T], BeforeValidator(_listed), AfterValidator(check_distinct)]
OneOrMore = Annotated[AnyNumberOf[T], Field(min_length=1)]


def check_pattern(key: str, pattern: str | None, fields: dict[str, list[str]]) -> None:
    """Refuse a path that would give two stories, or two subjects, the same file."""
    if pattern is None:
        return
    for field in re.findall(r"\{([^{}]*)\}", pattern):
        if field not in fields:
            raise ValueError(f"{key} holds {{{field}}}. {suggest(field, fields)}")
    if re.search(r"[{}]", re.sub(r"\{[^{}]*\}", "", pattern)):
        raise ValueError(f"{key} has an unmatched brace: {pattern}")
    for field, names in fields.items():
        if len(names) > 1 and f"{{{field}}}" not in pattern:
            raise ValueError(f"{key} needs {{{field}}} in its path, or all would share one file.")
