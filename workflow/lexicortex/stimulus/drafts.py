"""Whisper's words as files for a person to correct."""

import hashlib
import json
from pathlib import Path

import pandas as pd

from lexicortex.files import write_text
from lexicortex.stimulus.textgrid import write_textgrid
from lexicortex.tsv import write_tsv


def write_drafts(words: pd.DataFrame, table: Path, textgrid: Path, record: Path) -> None:
    """Write both forms, and a record by which `edited_drafts` knows them."""
    write_tsv(words, table)
    write_textgrid(words, textgrid)
    write_text(record, json.dumps({path.name: _digest(path) for path in (table, textgrid)}))


def edited_drafts(folder: Path, record: Path) -> list[Path]:
    """The drafts that someone has changed where they lie, and that a re-run would overwrite."""
    digests = json.loads(record.read_bytes()) if record.exists() else {}
    drafts = {folder / name: digest for name, digest in digests.items()}
    return [path for path, digest in drafts.items() if path.exists() and _digest(path) != digest]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
