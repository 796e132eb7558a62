"""A user's own tables: each image's captions, and the image that each trial showed."""

import re
from pathlib import Path

import pandas as pd

from lexicortex.errors import InputError, suggest
from lexicortex.storage.delimited import Headings, read_columns

IMAGE = ("image", "image_id", "stimulus")
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
MAX_CHARACTERS = 500


def read_caption_table(path: Path) -> pd.DataFrame:
    """Rows of ``image``, ``caption``, ``split`` and ``category``. The last two may be empty."""
    optional = {"split": ("split", "set", "subset", "partition"), "category": ("category", "class")}
    table = _read(path, {"image": IMAGE, "caption": ("caption", "captions")}, optional)
    table["caption"] = [" ".join(caption.split()) for caption in table.caption]
    for line, caption, split in zip(table.index, table.caption, table.split, strict=True):
        if len(caption) > MAX_CHARACTERS or not any(map(str.isalnum, caption)):
            raise InputError(
                f"{path}, line {line}: found a caption of {len(caption)} characters, "
                f"{caption[:40]!r}. Expected words, in at most {MAX_CHARACTERS} characters."
            )
        if split.lower() not in SPLITS and (split or table.split.any()):
            choices = suggest(split, SPLITS.values())
            raise InputError(f"{path}, line {line}: {split!r} is not a split. {choices}")
    table["split"] = [SPLITS.get(split.lower(), "") for split in table.split]
    # Two spellings of one image could land on both sides of the split.
    spellings = table.groupby(table.image.str.lower()).image.unique()
    for first, second, *_ in spellings[spellings.map(len) > 1]:
        raise InputError(f"{path} has the images {first!r} and {second!r}. Spell each one way.")
    for column in optional:
        values = table[table[column] != ""].groupby("image")[column].unique()
        for image, (first, second, *_) in values[values.map(len) > 1].items():
            raise InputError(
                f"{path} gives {image!r} the {column} {first!r} and also {second!r}. Keep one."
            )
        table[column] = [values.get(image, [""])[0] for image in table.image]
    return table


def read_trial_table(path: Path) -> pd.DataFrame:
    """Rows of ``image`` and ``session``, which is empty if the table has none."""
    table = _read(path, {"image": IMAGE}, {"session": ("session", "run")})
    if table.session.any() and not table.session.all():
        line = table.index[table.session == ""][0]
        raise InputError(f"{path}, line {line}: the session is empty. Fill it in.")
    return table


def _read(path: Path, needed: Headings, optional: Headings) -> pd.DataFrame:
    """The rows that are not blank, indexed by line."""
    read_columns(path, needed)  # so that an error asks for these columns alone
    # An optional column that is absent is read from the image's, which tells it apart.
    wanted = {**needed, **{key: (*names, *IMAGE) for key, names in optional.items()}}
    headings, rows = read_columns(path, wanted)
    filled = {line: cells for line, cells in rows if any(cells)}
    for line, cells in filled.items():
        if any(cell.startswith('"') and cell.count('"') == 1 for cell in cells):
            raise InputError(
                f"{path}, line {line}: a quotation mark is not closed. If the cell holds a line "
                "break, remove that: each row must be one line."
            )
        if control := re.search(r"[\x00-\x08\x0e-\x1b]", "".join(cells)):
            raise InputError(f"{path}, line {line}: remove the control character {control[0]!r}.")
    table = pd.DataFrame(list(filled.values()), list(filled), list(wanted), dtype=object)
    for key, heading in zip(wanted, headings, strict=True):
        if key in optional and heading in IMAGE:
            table[key] = ""
        elif key in needed and not table[key].all():
            line = table.index[table[key] == ""][0]
            raise InputError(f"{path}, line {line}: the {key} is empty. Fill in or remove the row.")
    if table.empty:
        raise InputError(f"{path} has a header and no rows. Add them.")
    for line in table.index[table.image.str.lower() == headings[0]]:
        raise InputError(f"{path}, line {line}: the header appears again. Remove that row.")
    return table
