"""How much a head moved, by a table of confounds."""

from pathlib import Path

import numpy as np

from lexicortex.storage.numbers import as_numbers, read_numbers

HEAD_RADIUS = 50
SMALLER = 8
"""Rotations in radians change this many times less than translations in millimetres, or more."""
NAMED = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"]


def mean_displacement(path: Path) -> float:
    """Power's mean framewise displacement in millimetres, or NaN if the table does not show it.

    Six columns are the parameters of motion. Programs differ in their order and units, so the
    three that change far less are radians. If none do, they are degrees: about a millimetre each.
    """
    table = read_numbers(path)
    names = [name.lower() for name in table.header] or range(len(table.columns()))
    columns = {
        n: as_numbers(own) for n, own in zip(names, table.columns(), strict=True) if any(own)
    }
    for name in ("framewise_displacement", "framewisedisplacement", "fd"):
        if (given := columns.get(name)) is not None and not np.isnan(given).all():
            return float(np.nanmean(given))
    is_named = all(name in columns for name in NAMED)
    chosen = [columns[name] for name in NAMED] if is_named else [*columns.values()]
    if len(chosen) != 6 or any(own is None for own in chosen):
        return np.nan
    steps = np.abs(np.diff(np.array(chosen), axis=1)).mean(axis=1).reshape(2, 3).sum(axis=1)
    moved, turned = steps if is_named else sorted(steps, reverse=True)
    return float(moved + turned * (HEAD_RADIUS if is_named or moved > SMALLER * turned else 1))
