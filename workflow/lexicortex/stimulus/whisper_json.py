"""Our drafts, in the JSON that Whisper writes."""

import json
from pathlib import Path

import pandas as pd

from lexicortex.storage.atomic import write_text


def read_whisper_json(path: Path) -> pd.DataFrame:
    """A draft's ``word``, ``onset`` and ``offset``, and whatever else it says of each word."""
    (segment,) = json.loads(path.read_bytes())["segments"]
    return pd.DataFrame(segment["words"]).rename(columns={"start": "onset", "end": "offset"})


def write_whisper_json(words: pd.DataFrame, path: str | Path) -> None:
    """Write a draft as one segment, with its ``attrs``."""
    records = words.rename(columns={"onset": "start", "offset": "end"}).to_dict("records")
    segment = {"start": words.onset.min(), "end": words.offset.max(), "words": records}
    write_text(path, json.dumps({**words.attrs, "segments": [segment]}, indent=1))
