"""From a config mapping to a study, or to a list of what is wrong with it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from lexicortex.errors import list_problems, suggest
from lexicortex.settings.captioning import CaptionSettings
from lexicortex.settings.fields import Section
from lexicortex.settings.study import StudySettings


def parse_settings(config: Mapping[str, Any]) -> StudySettings | CaptionSettings:
    """`parse_as` the kind of study that a config describes."""
    if "captioning" in config:
        return parse_as(CaptionSettings, config)
    return parse_as(StudySettings, config)


def parse_as[Kind: Section](kind: type[Kind], config: Mapping[str, Any]) -> Kind:
    """Check a config, and fill in its defaults.

    Raises
    ------
    InputError
        With every wrong key and value, and a suggestion for each.
    """
    try:
        return kind.model_validate(dict(config))
    except ValidationError as invalid:
        problems = [_explain(kind, error) for error in invalid.errors()]
    raise list_problems("The config cannot be used:", problems)


def config_keys(section: type[Section] = StudySettings, prefix: str = "") -> Iterator[str]:
    """Every key of the config, as in ``dataset.simulation.voxels``."""
    for name, field in section.model_fields.items():
        yield prefix + name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from config_keys(kind, f"{prefix}{name}.")


def _explain(kind: type[Section], error: ErrorDetails) -> str:
    names = [part for part in error["loc"] if isinstance(part, str)]
    key, found = ".".join(names), error["input"]
    match error["type"]:
        case "extra_forbidden":
            return f"{key} is not a setting. {_suggest_key(kind, names)}"
        case "missing":
            return f"{key} is missing. Add it; config/README.md leads to every key."
        case "literal_error":
            choices = re.findall(r"'([^']+)'", error["ctx"]["expected"])
            return f"{key}: {found!r} is not known. {suggest(found, choices)}"
        case "string_type" if not isinstance(found, list | dict):
            return (
                f"{key}: found {found!r}, but expected text. Put it in quotes, "
                "since YAML reads 01 as the number 1, and no as false."
            )
        case "model_type":
            return f"{key}: found {found!r}, but expected keys with values, indented beneath it."
        case "value_error":
            return f"{key}: {error['ctx']['error']}".removeprefix(": ")
    return f"{key}: found {found!r}. {error['msg']}."


def _suggest_key(kind: type[Section], names: list[str]) -> str:
    """Offer the same key in its right section, or else a similar key in this one."""
    *section, name = names
    keys = [key.split(".") for key in config_keys(kind)]
    if elsewhere := [key for key in keys if key[-1] == name]:
        return f"Did you mean {'.'.join(elsewhere[0])!r}? Check the indentation."
    # A section such as in_context has the user's own name before its keys.
    beside = [key[-1] for key in keys if key[:-1] == section]
    return suggest(name, beside or [key[-1] for key in keys if key[:-1] == section[:-1]])
