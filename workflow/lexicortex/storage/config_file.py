"""A config file as a mapping. Snakemake by itself does not say where the YAML is wrong."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from lexicortex.errors import InputError, list_problems


def read_config(path: Path) -> dict[str, Any]:
    """Read a YAML file. A key given twice is an error, since the second would win unseen."""
    try:
        text = path.read_bytes()
        config, tree = yaml.safe_load(text), yaml.compose(text)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(
            f"{path} cannot be read: {error}\nIndent with spaces, and put quotes around a value "
            "that starts with { or *."
        ) from None
    if not isinstance(config, dict):
        raise InputError(f"{path} holds no settings. Expected lines such as name: my-study.")
    if repeated := list(_repeated_keys(tree)):
        raise list_problems(f"{path} gives a key twice. Join or remove:", repeated)
    return config


def _repeated_keys(node: Any) -> Iterator[str]:
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                yield f"{key.value}, on line {key.start_mark.line + 1}"
            seen.add(str(key.value))
            yield from _repeated_keys(value)
