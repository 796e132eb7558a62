"""Files that appear whole or not at all."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def atomic_write(path: str | Path, *, shared: bool = False) -> Iterator[Path]:
    """Give a hidden path to write to, which takes the place of ``path`` once it is complete.

    What a killed writer left behind is removed, unless the file is ``shared``: then another
    process may be writing it too.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    for stale in [] if shared else path.parent.glob(f".partial-{'?' * 8}-{glob.escape(path.name)}"):
        stale.unlink(missing_ok=True)
    partial = path.with_name(f".partial-{uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic_write(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
