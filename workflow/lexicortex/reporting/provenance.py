"""What a study was made from: its input files and its software."""

import platform
import re
from collections.abc import Iterable
from importlib.metadata import requires, version
from pathlib import Path

import pandas as pd

from lexicortex.storage.digests import file_digest


def input_checksums(paths: Iterable[str]) -> pd.DataFrame:
    rows = [(path, Path(path).stat().st_size, file_digest(path)) for path in dict.fromkeys(paths)]
    return pd.DataFrame(rows, columns=["path", "bytes", "checksum"])


def software_versions() -> dict[str, str]:
    """The versions of Python, lexicortex and each package that it requires."""
    needed = [line for line in requires("lexicortex") or [] if "extra ==" not in line]
    versions = {"python": platform.python_version()}
    for name in ["lexicortex", *(re.split(r"[^\w.-]", line)[0] for line in needed)]:
        versions[name] = version(name)
    return versions
