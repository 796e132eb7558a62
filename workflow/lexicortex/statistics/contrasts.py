"""Paired tests between the scores of one subject, and the partition of their variance."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from lexicortex.features.registry import CONTROLS
from lexicortex.models.registry import JOINT, MAPPINGS, family
from lexicortex.protocols.registry import HELD_OUT
from lexicortex.statistics.bootstrap import RANGES, Estimate
from lexicortex.statistics.pairs import Contrast
from lexicortex.statistics.partition import Partition
from lexicortex.statistics.permutation import false_discovery_q
from lexicortex.storage.tsv import read_tsv

FAMILY = ["subject", "protocol", "direction", "voxels"]
"""The tests over which the false discovery rate is controlled."""
CHANCE = {"r": 0.0, "rank_accuracy": 0.5}


class Cell(NamedTuple):
    model: str = ""
    representation: str = ""
    mapping: str = ""


AGAINST = [f"against_{field}" for field in Cell._fields]
type Controls = Mapping[str, tuple[str, str]]
"""By its name, each control's kind and the model that it is made from. A baseline has neither."""
LABELS = [*FAMILY, "metric", "contrast", *Cell._fields, *AGAINST]


def contrast_scores(
    scores: pd.DataFrame, named: Sequence[Contrast] = (), partitions: Sequence[Partition] = ()
) -> pd.DataFrame:
    """Every test of `mean_scores` under a held-out protocol, with its interval, p and q."""
    rows: list[dict[str, Any]] = []
    controls = {
        row.model: (row.control, row.control_of)
        for row in scores.itertuples()
        if row.role != "model"
    }
    families: dict[tuple[str, ...], dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in scores[scores.protocol.isin(HELD_OUT)].itertuples():
        families[tuple(getattr(row, key) for key in FAMILY)][row.metric].append(row)
    for keys, own in families.items():
        n_voxels = min(row.n_voxels for of_metric in own.values() for row in of_metric)
        for metric, of_metric in own.items():
            cells = {
                Cell(row.model, row.representation, row.mapping): Estimate(row.value, row.errors)
                for row in of_metric
            }
            found = [*_contrasts(cells, controls, metric, keys[2])]
            found += _named(cells, named if (metric, keys[2]) == ("r", "encoding") else ())
            found += _parts(cells, partitions if (metric, keys[2]) == ("r2", "encoding") else ())
            for contrast, cell, against, estimate in found:
                labels = zip(LABELS, (*keys, metric, contrast, *cell, *against), strict=True)
                tested = estimate.test(*_range(metric, contrast))
                rows.append({**dict(labels), "value": estimate.value, **tested})
                rows[-1]["n_voxels"] = n_voxels
    tests = pd.DataFrame(rows, columns=[*LABELS, "value", "low", "high", "p", "n_voxels"])
    q = tests.groupby(FAMILY).p.transform(lambda p: false_discovery_q(p.to_numpy()))
    return tests.assign(q=q, simulated=scores.simulated.any(), n_voxels=tests.pop("n_voxels"))


def read_tests(path: str | Path) -> pd.DataFrame:
    return read_tsv(path, text=LABELS)


def is_shown(mapping: str, representation: str) -> bool:
    """The joint fits that only serve a partition are not."""
    return family(mapping) == mapping or representation == "joint"


def _range(metric: str, contrast: str) -> tuple[float, float]:
    """Of a score less chance, or less another score."""
    lowest, highest = RANGES[metric]
    if contrast == "chance":
        return lowest - CHANCE[metric], highest - CHANCE[metric]
    return lowest - highest, highest - lowest


def _contrasts(
    cells: Mapping[Cell, Estimate], controls: Controls, metric: str, direction: str
) -> Iterator[tuple[str, Cell, Cell, Estimate]]:
    shown = [c for c in cells if is_shown(c.mapping, c.representation)]
    if metric in CHANCE:
        yield from (("chance", cell, Cell(), cells[cell] - CHANCE[metric]) for cell in shown)
    if metric == "r":
        for first, second in permutations(shown, 2):
            if contrast := _kind(first, second, controls, direction, shown):
                yield contrast, first, second, cells[first] - cells[second]


def _parts(
    cells: Mapping[Cell, Estimate], partitions: Sequence[Partition]
) -> Iterator[tuple[str, Cell, Cell, Estimate]]:
    r2 = {cell[:2]: own for cell, own in cells.items() if cell.mapping == JOINT}
    for own in (own for own in partitions if all(fit[:2] in r2 for fit in own.fits)):
        for part in own.parts:
            yield (
                "partition",
                Cell(own.name, part.name, JOINT),
                Cell(),
                part.of(lambda f: r2[f[:2]]),
            )


def _named(
    cells: Mapping[Cell, Estimate], contrasts: Sequence[Contrast]
) -> Iterator[tuple[str, Cell, Cell, Estimate]]:
    for name, *sides, _ in contrasts:
        first, second = (Cell(*features[:2], mapping) for features, mapping in sides)
        if first in cells and second in cells:
            yield name, first, second, cells[first] - cells[second]


def _kind(
    first: Cell, second: Cell, controls: Controls, direction: str, order: list[Cell]
) -> str | None:
    """What is asked by taking the second from the first, if anything is."""
    if first.model in controls and controls[first.model][0]:
        return None
    if first[:2] == second[:2]:
        earlier = min(first.mapping, second.mapping, key=list(MAPPINGS).index)
        return "mapping" if first.mapping == earlier else None
    is_joint_baseline = second.mapping == JOINT and second.model in controls
    if family(first.mapping) != (family(JOINT) if is_joint_baseline else second.mapping):
        return None
    if second.model in controls:
        control, base = controls[second.model]
        if base and (base, second.representation) != first[:2]:
            return None
        if not control:
            return "control" if direction == "encoding" and first.model not in controls else None
        return "control" if direction == "encoding" or CONTROLS[control].rivals_decoders else None
    if first.model in controls:
        return None
    later = first.model == second.model and order.index(first) > order.index(second)
    return "representation" if later or first.representation == "joint" else None
