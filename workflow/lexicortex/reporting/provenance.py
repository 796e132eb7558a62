"""What a study was made from: its input files and its software."""

import hashlib
import platform
import re
from collections.abc import Iterable, Mapping
from importlib.metadata import requires, version
from pathlib import Path

import pandas as pd


def input_checksums(paths: Iterable[str], verified: Mapping[str, str]) -> pd.DataFrame:
    """Each file's size and checksum. A download was verified already, and is not read again."""

    def checksum(path: str) -> str:
        with Path(path).open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"

    rows = [
        (p, Path(p).stat().st_size, verified.get(p) or checksum(p)) for p in dict.fromkeys(paths)
    ]
    return pd.DataFrame(rows, columns=["path", "bytes", "checksum"])


def software_versions() -> dict[str, str]:
    """The versions of Python, lexicortex and each package that it requires."""
    needed = [line for line in requires("lexicortex") or [] if "extra ==" not in line]
    versions = {"python": platform.python_version()}
    for name in ["lexicortex", *(re.split(r"[^\w.-]", line)[0] for line in needed)]:
        versions[name] = version(name)
    return versions
