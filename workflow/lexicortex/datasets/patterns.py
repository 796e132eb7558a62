"""Paths with fields and ``*``, against the files that are there."""

import glob
import re
from pathlib import Path

from lexicortex.errors import InputError


def only_match(pattern: str) -> Path:
    if "*" not in pattern or Path(pattern).exists():
        return Path(pattern)
    if len(found := _matching(pattern)) != 1:
        raise InputError(
            f"{pattern} matches {', '.join(found[:5]) or 'no file'}. Expected it to match one."
        )
    return Path(found[0])


def values_of(field: str, pattern: str, kind: str = r"[^/]+?", **known: str) -> list[str]:
    """What stands for a field in the paths on disk, in natural order. ``kind`` is its pattern."""
    path = str(Path(pattern.format(**known, **{field: "\0"})))
    first, *others = (re.escape(part).replace(r"\*", "[^/]*?") for part in path.split("\0"))
    whole = re.compile(f"{first}({kind})" + r"(?:\1)".join(others))
    found = map(whole.fullmatch, _matching(path.replace("\0", "*")))
    return sorted({match[1] for match in found if match}, key=natural_order)


def natural_order(name: str) -> list[str]:
    """With ``s2`` before ``s10``."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _matching(pattern: str) -> list[str]:
    return sorted(glob.glob("*".join(map(glob.escape, pattern.split("*")))))  # noqa: PTH207
