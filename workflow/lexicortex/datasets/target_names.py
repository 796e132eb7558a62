"""What the columns of a subject's responses are called."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lexicortex.datasets.name_tables import NameTable, read_names
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scans import Repeats, open_scan
from lexicortex.errors import InputError

type Given = Path | Sequence[str] | None
"""``dataset.target_names``: a table, or the names themselves."""


def name_targets(scans: Iterable[Scan], given: Given) -> list[str]:
    """The given names, or else those of a header or an atlas, or else the numbers from 1."""
    first, *others = (replace(scan, runs=scan.runs[:1], confounds=[]) for scan in scans)
    with open_scan(first) as repeats:
        names = target_names(repeats, given)
    for scan in others if not (given or repeats.target_names) else ():
        with open_scan(scan) as own:
            names = list(own.target_names) or names
    return names


def target_names(repeats: Repeats, given: Given) -> list[str]:
    own, n_targets, scan = list(repeats.target_names), repeats.shape[2], repeats.names[0]
    if not given:
        return own or [str(place + 1) for place in range(n_targets)]
    table = (
        read_names(given) if isinstance(given, Path) else NameTable("dataset.target_names", given)
    )
    if atlas := repeats.atlas:
        return atlas.named(table.of(atlas.labels, "dataset.atlas"))
    names = table.in_order(n_targets, f"{scan} has {n_targets:,} columns")
    if names != own and sorted(names) == sorted(own):
        raise InputError(
            f"{table.source} has the names of the header of {scan} in another order. Remove "
            "dataset.target_names, or correct whichever is wrong."
        )
    return names
