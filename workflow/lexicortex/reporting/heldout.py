"""The held-out scores that the report leads with, one comparison at a time."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from lexicortex.models.registry import MAPPINGS, family
from lexicortex.protocols.registry import HELD_OUT
from lexicortex.reporting.names import VOXELS
from lexicortex.reporting.sentences import span
from lexicortex.statistics.contrasts import is_shown

CELL = ["model", "representation", "subject"]
FEWEST_VOXELS, LEAST_SHARE = 20, 0.01


@dataclass(frozen=True)
class Comparison:
    """Mean r with a row for each model and representation, and a column for each subject.

    ``low`` and ``high`` hold each one's interval, and ``tests`` the tests of those means.
    ``n_voxels`` has each subject's count, and ``significant`` the share of all voxels that pass.
    ``controls`` has what the sentences call each control and each of ``baselines``, by its name.
    """

    protocol: str
    direction: str
    mapping: str
    voxels: str
    r: pd.DataFrame
    low: pd.DataFrame
    high: pd.DataFrame
    significant: pd.DataFrame
    n_voxels: pd.Series
    tests: pd.DataFrame
    controls: Mapping[str, str]
    baselines: Collection[str] = ()

    def title(self, unit: str) -> str:
        voxels = VOXELS[self.voxels].replace("voxels", unit)
        if self.voxels == "high_ev":
            voxels = f"{span(self.n_voxels, ',.0f')} {voxels}"
        side = "of" if self.direction == "encoding" else "from"
        return f"{self.direction.capitalize()} {side} {voxels} with {MAPPINGS[self.mapping].label}"


def comparisons(scores: pd.DataFrame, tests: pd.DataFrame) -> Iterator[Comparison]:
    """The strictest protocol comes first, and encoding before decoding.

    Joint fits with banded ridge stand among those with plain ridge.
    """
    scores = scores.loc[list(map(is_shown, scores.mapping, scores.representation, strict=True))]
    scores = scores.assign(mapping=scores.mapping.map(family))
    controls = {
        row.model: f"its {row.control} control" if row.control_of else row.model
        for row in scores[scores.role != "model"].itertuples()
    }
    tests = tests.query("metric == 'r'")
    # A test between two mappings is told with the scores of the second.
    told_with = tests.against_mapping.where(tests.contrast == "mapping", tests.mapping)
    tests = tests.assign(mapping=told_with.map(family), first_mapping=tests.mapping)
    for protocol in HELD_OUT:
        for direction in ("encoding", "decoding"):
            chosen = scores[(scores.protocol == protocol) & (scores.direction == direction)]
            for mapping, own in chosen.groupby("mapping", sort=False):
                cells = leading(own.query("metric == 'r'")).set_index(CELL)
                shares = own.query("metric == 'significant' and voxels == 'all'").set_index(CELL)
                labels = {"protocol": protocol, "direction": direction, "mapping": mapping}
                labels["voxels"] = cells.voxels.iloc[0]
                order = {
                    "index": cells.index.droplevel(2).unique(),
                    "columns": own.subject.unique(),
                }
                yield Comparison(
                    **labels,
                    r=cells.value.unstack().reindex(**order),
                    low=cells.low.unstack().reindex(**order),
                    high=cells.high.unstack().reindex(**order),
                    significant=shares.value.unstack().reindex(**order),
                    n_voxels=cells.n_voxels.groupby("subject").max(),
                    tests=tests[(tests[list(labels)] == list(labels.values())).all(axis=1)],
                    controls=controls,
                    baselines=set(own.model[own.role == "baseline"]),
                )


def leading(rows: pd.DataFrame) -> pd.DataFrame:
    """High-EV voxels stand for the brain where every row has a score, on enough of them."""
    high, every = rows[rows.voxels == "high_ev"], rows[rows.voxels == "all"]
    needed = (LEAST_SHARE * every.groupby("subject").n_voxels.max()).clip(lower=FEWEST_VOXELS)
    enough = high.n_voxels >= high.subject.map(needed)
    return high if high.value[enough].count() == len(every) else every
