"""Praat's TextGrid format."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from lexicortex.errors import InputError
from lexicortex.storage.atomic import write_text


def read_textgrid(path: Path) -> Iterator[tuple[str, float, float]]:
    """Yield the label, start and end of each interval of the word tier, with Praat's own reader."""
    import parselmouth  # slow to import, and not needed for tables
    from parselmouth.praat import call

    try:
        grid = parselmouth.read(str(path))
        n_tiers = call(grid, "Get number of tiers")
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} is not a TextGrid that Praat can open: {cause}") from error
    names = [call(grid, "Get tier name", tier + 1) for tier in range(n_tiers)]
    tiers = [i + 1 for i, name in enumerate(names) if name.strip().lower() in ("word", "words")]
    if len(tiers) != 1 or not call(grid, "Is interval tier", tiers[0]):
        raise InputError(
            f"{path} has the tiers {names}. Expected one interval tier named 'word' or 'words'. "
            "Rename the tier that holds the words."
        )
    # One listing is a hundred times faster than a call for each interval.
    # Empty intervals are left out of it, since Praat would list each as "?".
    table = call(call(grid, "Extract one tier", tiers[0]), "Down to Table", False, 9, False, False)
    for line in call(table, "List", False).split("\n")[1:]:
        if line:
            yield _interval(line, path)


def _interval(line: str, path: Path) -> tuple[str, float, float]:
    try:
        start, label, end = line.split("\t")
        return label, float(start), float(end)
    except ValueError:
        raise InputError(
            f"{path}: the label near {line!r} holds a tab or a line break. Remove it."
        ) from None


def write_textgrid(words: pd.DataFrame, path: str | Path) -> None:
    """Write words that do not overlap as a short TextGrid. Any ``flags`` get a second tier."""
    tiers = [
        _tier(name, words[[name, "onset", "offset"]]) for name in ("word", "flags") if name in words
    ]
    header = 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    lines = [header, 0, words.offset.max(), "<exists>", len(tiers), *tiers, ""]
    write_text(path, "\n".join(map(str, lines)))


def _tier(name: str, labelled: pd.DataFrame) -> str:
    intervals, end = [], 0.0
    for text, onset, offset in labelled.itertuples(index=False):
        if onset > end:
            intervals.append(f'{end}\n{onset}\n""')
        label = text.replace('"', '""')
        intervals.append(f'{onset}\n{offset}\n"{label}"')
        end = offset
    return "\n".join([f'"IntervalTier"\n"{name}"\n0\n{end}\n{len(intervals)}', *intervals])
