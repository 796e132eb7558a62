"""What the columns of a subject's responses are called."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lexicortex.datasets.atlases import Atlas, read_atlas
from lexicortex.datasets.name_tables import NameTable, read_names
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scans import Repeats, open_scan
from lexicortex.errors import InputError

type Given = Path | Sequence[str] | None
"""``dataset.target_names``: a table, or the names themselves."""


def name_targets(scans: Iterable[Scan], given: Given, atlas: Sequence[str] = ()) -> list[str]:
    """The given names, or else those of a header or an atlas, or else the numbers from 1."""
    first, *others = (replace(s, runs=s.runs[:1], confounds=[], trims=s.trims[:1]) for s in scans)
    with open_scan(first) as repeats:
        names = target_names(repeats, given, read_atlas(atlas) if atlas else None)
    for scan in others if not (given or repeats.target_names) else ():
        with open_scan(scan) as own:
            names = list(own.target_names) or names
    return names


def target_names(repeats: Repeats, given: Given, atlas: Atlas | None = None) -> list[str]:
    """``atlas`` is one that the columns were made with before they came here."""
    own, n_targets, scan = list(repeats.target_names), repeats.shape[2], repeats.names[0]
    if atlas and len(atlas.labels) != n_targets:
        raise InputError(
            f"dataset.atlas has {len(atlas.labels):,} parcels, but {scan} has {n_targets:,} "
            "columns. Expected a column for each label above 0, in order, and left before right."
        )
    atlas, source = atlas or repeats.atlas, "dataset.target_names" if given else "dataset.atlas"
    if given:
        table = read_names(given) if isinstance(given, Path) else NameTable(source, given)
        found = f"{scan} has {n_targets:,} columns"
        names = (
            atlas.named(table.of(atlas.labels, "dataset.atlas"))
            if atlas
            else table.in_order(n_targets, found)
        )
    else:
        names = atlas.named() if atlas else [str(place + 1) for place in range(n_targets)]
    if (given or atlas) and not repeats.atlas and names != own and sorted(names) == sorted(own):
        raise InputError(
            f"{source} has the names of the header of {scan} in another order. Remove it, or "
            "correct whichever is wrong."
        )
    return names if given else own or names
