"""The held-out scores that the report leads with, one comparison at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from lexicortex.reporting.names import MAPPINGS, VOXELS

HELD_OUT = {"heldout_story": "a held-out story", "heldout_time": "held-out blocks of the story"}


@dataclass(frozen=True)
class Comparison:
    """Mean r with a row for each model and representation, and a column for each subject."""

    protocol: str
    direction: str
    mapping: str
    voxels: str
    r: pd.DataFrame

    def title(self, unit: str) -> str:
        voxels = VOXELS[self.voxels].replace("voxels", unit)
        side = "of" if self.direction == "encoding" else "from"
        return f"{self.direction.capitalize()} {side} {voxels} with {MAPPINGS[self.mapping]}"


def comparisons(scores: pd.DataFrame) -> Iterator[Comparison]:
    """The strictest protocol comes first, and encoding before decoding.

    High-EV voxels stand for the brain wherever every subject has a score on them.
    """
    r = scores[scores.metric == "r"]
    for protocol in HELD_OUT:
        for direction in ("encoding", "decoding"):
            chosen = r[(r.protocol == protocol) & (r.direction == direction)]
            for mapping, own in chosen.groupby("mapping", sort=False):
                n_cells = (own.voxels == "all").sum()
                voxels = (
                    "high_ev" if own.value[own.voxels == "high_ev"].count() == n_cells else "all"
                )
                cells = own[own.voxels == voxels].set_index(["model", "representation", "subject"])
                order = cells.index.droplevel("subject").unique(), own.subject.unique()
                table = cells.value.unstack().reindex(index=order[0], columns=order[1])
                yield Comparison(protocol, direction, mapping, voxels, table)
