"""A private pycortex, which reads copies of a subject's files and leaves no trace.

pycortex writes a config on import, keeps an unlocked cache beside a subject's surfaces, and
rewrites ``overlays.svg`` when it reads it.
"""

import importlib
import io
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch


@contextmanager
def private_subject(files: Mapping[str, str]) -> Iterator[tuple[Any, str]]:
    """Give the ``cortex`` module, and the name of a subject that is made of some files.

    ``files`` maps each path within a subject's folder to the file that belongs there.
    """
    with (
        tempfile.TemporaryDirectory(prefix="lexicortex") as home,
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        # pycortex remembers surfaces by the subject's name, so each one needs a new name.
        store, subject = Path(home, "db"), Path(home).name
        for place, source in files.items():
            (store / subject / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, store / subject / place)
        cortex = _import_pycortex(home)
        with patch.multiple(cortex.db, filestore=str(store), _subjects=None):
            yield cortex, subject


def _import_pycortex(home: str) -> Any:
    # matplotlib comes first, so that it finds its font cache in the real home.
    importlib.import_module("matplotlib.pyplot")
    with patch.dict(os.environ, XDG_CONFIG_HOME=home, HOME=home):  # macOS uses the second
        return importlib.import_module("cortex")
