"""Tables of intervals, paired tests, partitioned variance and identification, for one protocol."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lexicortex.evaluation.identification import SHARES, TOP
from lexicortex.models.registry import MAPPINGS
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.heldout import leading
from lexicortex.reporting.names import VOXELS, feature_name
from lexicortex.reporting.table import MISSING, SIMULATED, Table, number
from lexicortex.statistics.partition import Partition

CELL = ["subject", "direction", "mapping", "model", "representation", "voxels"]
INTERVALS = "Brackets hold 95% intervals, from resampling groups of frequencies within the subject."


def interval_table(scores: pd.DataFrame, fdr: float) -> Table:
    """Each mean r with its interval, and the share of voxels that are predicted above chance."""
    shares = scores.query("metric == 'significant'")[[*CELL, "value"]]
    data = _by_direction(scores.query("metric == 'r'"))
    data = data.merge(shares.rename(columns={"value": "significant"}), "left", CELL)
    return _table(
        data,
        f"Mean r. {INTERVALS} A voxel is significant by permutation, at a false discovery "
        f"rate of {fdr:g}.",
        ["Direction", "Mapping", "Features", "r", "Significant"],
        lambda row: [*_labels(row), _interval(row, ".3f"), number(row.significant, ".1%")],
        n_labels=3,
    )


def paired_table(tests: pd.DataFrame) -> Table:
    """The tests between representations, between mappings, and against the controls."""

    def cells(row: Any) -> list[str]:
        rival = feature_name(row.against_model, row.against_representation)
        rival = MAPPINGS[row.against_mapping].heading if row.contrast == "mapping" else rival
        return [*_labels(row), rival, _interval(row, ".3f"), _p(row.p), _p(row.q)]

    return _table(
        _by_direction(tests.query("metric == 'r' and contrast != 'chance'")),
        f"Paired differences in mean r. {INTERVALS} p is two-sided, and q is adjusted for all of a "
        "subject's tests in one direction.",
        ["Direction", "Mapping", "Features", "Less", "Difference", "p", "q"],
        cells,
        n_labels=4,
    )


def partition_table(tests: pd.DataFrame, partitions: Sequence[Partition]) -> Table:
    labels = {(own.name, part.name): part.label for own in partitions for part in own.parts}
    return _table(
        leading(tests.query("contrast == 'partition'")),
        "Percent of held-out variance that one group of features alone explains, or that any of "
        f"several does and no other. Encoding with banded ridge. {INTERVALS} A part is negative "
        "where a band costs more in noise than it adds.",
        ["Partition", "Part", "Percent", "q"],
        lambda row: [
            row.model,
            labels[row.model, row.representation],
            _interval(row, ".2f", 100),
            _p(row.q),
        ],
        n_labels=2,
    )


def identification_table(scores: pd.DataFrame, seconds: float) -> Table:
    data = leading(scores[scores.metric.isin(SHARES)])
    values = data.set_index([*CELL, "metric"]).value.sort_index()

    def cells(row: Any) -> list[str]:
        own = values[tuple(getattr(row, key) for key in CELL)]
        top = [f"{own[f'top{k}']:.0%} ({min(k / row.n, 1):.0%})" for k in TOP]
        rank = f"{row.n - row.value * (row.n - 1):.1f} of {row.n:.3g}"
        return [*_labels(row)[1:], rank, _interval(row, ".2f"), *top]

    return _table(
        data,
        f"Which segment of {seconds:g} s was heard, from its decoded features. Rank accuracy is "
        "the share of the other held-out segments that the true one beats, and 0.5 by chance. "
        + INTERVALS,
        ["Mapping", "Features", "Mean rank", "Rank accuracy", *(f"Top {k} (chance)" for k in TOP)],
        cells,
        n_labels=2,
        shown=data.query("metric == 'rank_accuracy'"),
    )


def _by_direction(rows: pd.DataFrame) -> pd.DataFrame:
    parts = [leading(own) for _, own in rows.groupby("direction", sort=False)]
    return pd.concat(parts) if parts else rows


def _table(
    data: pd.DataFrame,
    caption: str,
    header: Sequence[str],
    cells: Callable[[Any], list[str]],
    *,
    n_labels: int,
    shown: pd.DataFrame | None = None,
) -> Table:
    if data.empty:
        return Table(
            "The study has nothing for this table, or its test side is too short.",
            ["Subject"],
            [],
            data,
        )
    groups = [
        [["" if i else subject, *cells(row)] for i, row in enumerate(own.itertuples())]
        for subject, own in (data if shown is None else shown).groupby("subject", sort=False)
    ]
    used = data.drop_duplicates("direction")
    voxels = ", and ".join(
        f"{row.direction} uses {VOXELS[row.voxels]}" for row in used.itertuples()
    )
    notes = f"Mappings are {PROTOCOLS[data.protocol.iloc[0]].describe()}; {voxels}."
    sentences = [SIMULATED] * bool(data.simulated.any()) + [caption, notes]
    return Table(" ".join(sentences), ["Subject", *header], groups, data, n_labels + 1)


def _labels(row: Any) -> list[str]:
    features = feature_name(row.model, row.representation)
    return [row.direction.capitalize(), MAPPINGS[row.mapping].heading, features]


def _interval(row: Any, spec: str, scale: float = 1) -> str:
    value, low, high = (number(scale * own, spec) for own in (row.value, row.low, row.high))
    return value if np.isnan(row.low) else f"{value} [{low}, {high}]"


def _p(value: float) -> str:
    return MISSING if np.isnan(value) else f"{value:.4f}"
