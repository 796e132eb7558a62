"""Tell Whisper's drafts as they were written from those that a person has edited."""

import json
from collections.abc import Iterable
from pathlib import Path

from lexicortex.storage.atomic import write_text
from lexicortex.storage.digests import file_digest


def record_drafts(drafts: Iterable[Path], record: Path) -> None:
    write_text(record, json.dumps({path.name: _digest(path) for path in drafts}))


def edited_drafts(folder: Path, record: Path) -> list[Path]:
    """The drafts that someone has changed where they lie, and that a re-run would overwrite."""
    digests = json.loads(record.read_bytes()) if record.exists() else {}
    drafts = {folder / name: digest for name, digest in digests.items()}
    return [path for path, digest in drafts.items() if path.exists() and _digest(path) != digest]


def _digest(path: Path) -> str:
    return file_digest(path).removeprefix("sha256:")
