"""The held-out scores that the report leads with, one comparison at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from lexicortex.reporting.names import MAPPINGS, VOXELS

HELD_OUT = {"heldout_story": "a held-out story", "heldout_time": "held-out blocks of the story"}


@dataclass(frozen=True)
class Comparison:
    """Mean r with a row for each model and representation, and a column for each subject.

    ``reach`` holds half the width of each one's interval, and ``tests`` the tests of those means.
    """

    protocol: str
    direction: str
    mapping: str
    voxels: str
    r: pd.DataFrame
    reach: pd.DataFrame
    tests: pd.DataFrame

    def title(self, unit: str) -> str:
        voxels = VOXELS[self.voxels].replace("voxels", unit)
        side = "of" if self.direction == "encoding" else "from"
        return f"{self.direction.capitalize()} {side} {voxels} with {MAPPINGS[self.mapping]}"


def comparisons(scores: pd.DataFrame, tests: pd.DataFrame) -> Iterator[Comparison]:
    """The strictest protocol comes first, and encoding before decoding.

    Joint fits with banded ridge stand among those with plain ridge.
    """
    r = scores.query("metric == 'r' and (mapping != 'banded_ridge' or representation == 'joint')")
    r = r.assign(mapping=r.mapping.replace("banded_ridge", "ridge"), reach=r.high - r.value)
    tests = tests.query("metric == 'r'")
    # Ridge against the BiLSTM is told with the BiLSTM's scores.
    told_with = tests.against_mapping.where(tests.contrast == "mapping", tests.mapping)
    tests = tests.assign(mapping=told_with.replace("banded_ridge", "ridge"))
    for protocol in HELD_OUT:
        for direction in ("encoding", "decoding"):
            chosen = r[(r.protocol == protocol) & (r.direction == direction)]
            for mapping, own in chosen.groupby("mapping", sort=False):
                cells = leading(own).set_index(["model", "representation", "subject"])
                labels = {"protocol": protocol, "direction": direction, "mapping": mapping}
                labels["voxels"] = cells.voxels.iloc[0]
                order = {
                    "index": cells.index.droplevel(2).unique(),
                    "columns": own.subject.unique(),
                }
                yield Comparison(
                    **labels,
                    r=cells.value.unstack().reindex(**order),
                    reach=cells.reach.unstack().reindex(**order),
                    tests=tests[(tests[list(labels)] == list(labels.values())).all(axis=1)],
                )


def leading(rows: pd.DataFrame) -> pd.DataFrame:
    """High-EV voxels stand for the brain wherever every row has a score on them."""
    high, every = rows[rows.voxels == "high_ev"], rows[rows.voxels == "all"]
    return high if high.value.count() == len(every) else every
