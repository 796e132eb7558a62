"""Tab-separated tables whose text stays text in a spreadsheet."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from lexicortex.storage.atomic import write_text

# A spreadsheet runs a cell that starts with one of these as a formula, unless ' comes first.
FORMULA = re.compile(r"'*[=+\-@]")


def write_tsv(table: pd.DataFrame, path: str | Path) -> None:
    """Write a table, with ``'`` before any text that a spreadsheet would take for a formula."""

    def protect(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    text = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    table = table.assign(**{name: table[name].map(protect) for name in text})
    write_text(path, table.to_csv(sep="\t", index=False, float_format="%.7g", lineterminator="\n"))


def restore_text(cell: str) -> str:
    """Take off the ``'`` that `write_tsv` put on."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def read_tsv(path: str | Path, text: Collection[str]) -> pd.DataFrame:
    """Read what `write_tsv` wrote. The ``text`` columns keep names such as ``01`` and ``NA``."""
    converters = dict.fromkeys(text, restore_text)
    table = pd.read_csv(path, sep="\t", converters=converters, keep_default_na=False, na_values="")
    return table.assign(
        **{own: table[own].astype("str").fillna("") for own in text if own in table}
    )
