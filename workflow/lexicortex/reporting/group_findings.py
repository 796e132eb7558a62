"""What the group's tests say, in words and in tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from lexicortex.evaluation.group import CONTRAST, OVERALL
from lexicortex.models.registry import family
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.table import MISSING, SIMULATED, Table, number
from lexicortex.settings import StudySettings
from lexicortex.statistics.contrasts import is_shown
from lexicortex.statistics.groups import ENOUGH_SUBJECTS, FEWEST_SUBJECTS
from lexicortex.statistics.pairs import Contrast

MOST_COLUMNS = 5
METHOD = "Brackets hold 95% intervals, which allow for both the subjects and the stimulus."


@dataclass(frozen=True)
class GroupView:
    """The rows of ``group.tsv`` that a report leads with.

    They are those of encoding on all columns, with the first mapping and the strictest protocol.
    """

    rows: pd.DataFrame
    contrasts: Sequence[Contrast]
    protocol: str
    unit: str
    fdr: float

    @classmethod
    def of(cls, table: pd.DataFrame, study: StudySettings) -> Self:
        protocol, mapping = study.strictest_protocol, study.mappings[0]
        rows = table[
            (table[["protocol", "direction", "voxels"]] == [protocol, "encoding", "all"]).all(
                axis=1
            )
        ]
        kept = [
            not own or (family(own) == mapping and (kind == CONTRAST or is_shown(own, kind)))
            for own, kind in zip(rows.mapping, rows.representation, strict=True)
        ]
        contrasts = [own for own in study.group_contrasts if family(own.first[1]) == mapping]
        return cls(rows.loc[kept], contrasts, protocol, study.dataset.unit, study.statistics.fdr)

    def select(self, metric: str, *, overall: bool = True) -> pd.DataFrame:
        """With the ``name`` that readers see."""
        rows = self.rows[(self.rows.metric == metric) & ((self.rows.region == OVERALL) == overall)]
        titles = {own.name: _title(own) for own in self.contrasts}
        names = [
            titles[model] if kind == CONTRAST else feature_name(model, kind) or "ISC"
            for model, kind in zip(rows.model, rows.representation, strict=True)
        ]
        return rows.assign(name=names)

    @property
    def n_subjects(self) -> int:
        return int(self.select("r").n_subjects.max())

    @property
    def best(self) -> Any:
        """The model with the highest mean r, or else the best of the others."""
        rows = (
            self.select("r")
            .query("representation != @CONTRAST")
            .sort_values("value", ascending=False)
        )
        return next((rows[rows.role == "model"] if "model" in {*rows.role} else rows).itertuples())

    def leading(self) -> list[str]:
        """The names of the best model, of the plain controls and of the named contrasts."""
        named = [_title(own) for own in self.contrasts if own.is_named]
        controls = self.select("r").query("representation == 'control'").name
        return [*dict.fromkeys([self.best.name, *controls, *named])][:MOST_COLUMNS]


def describe_group(view: GroupView) -> Iterator[str]:
    """A difference is spoken of only where its q is at most the false discovery rate."""
    best, n, overall = view.best, view.n_subjects, view.select("r")
    if n < FEWEST_SUBJECTS or pd.isna(best.p):
        why = (
            f"at least {FEWEST_SUBJECTS} subjects" if n < FEWEST_SUBJECTS else "longer test blocks"
        )
        yield f"A test of the group needs {why}, so nothing here is a claim about other listeners."
        return
    verdict = _verdict(best, view.fdr, "above zero", "below zero", "not reliably above zero")
    yield (
        f"In {n} subjects, on {PROTOCOLS[view.protocol].label}, {best.name} has the highest mean"
        f"{' of the models' * (best.role == 'model')}: r = {interval(best)}, which is {verdict}."
    )
    differences = {
        row.model: row for row in overall.query("representation == @CONTRAST").itertuples()
    }
    for own in (own for own in view.contrasts if own.name in differences):
        if own.is_named or own.first[0][:2] == (best.model, best.representation):
            row = differences[own.name]
            first, second = (feature_name(*side[0][:2]) for side in own[1:3])
            how = _verdict(row, view.fdr, "beats", "loses to", "does not differ reliably from")
            q = f"q = {p_text(row.q)}".replace("= <", "< ")
            yield f"{first} {how} {second}: the difference is {interval(row)}, with {q}."
    regions = view.select("r", overall=False).query("name == @best.name").dropna(subset="q")
    if len(regions):
        passed = ((regions.q <= view.fdr) & (regions.value > 0)).sum()
        yield f"{best.name} is reliably above zero in {passed} of {len(regions)} regions."
    for row in view.select("isc").itertuples():
        ceilings = [
            f", which puts the ceiling of r at {own:.3f}" for own in view.select("ceiling").value
        ]
        yield f"Subjects correlate with the others' mean at {interval(row)}{''.join(ceilings)}."
    if n < ENOUGH_SUBJECTS:
        yield (
            f"With only {n} subjects, these tests take the subjects' scores to be normal, which so "
            "few cannot show. They find only large effects, and do not say how common one is."
        )


def group_table(view: GroupView) -> Table:
    data = pd.concat([view.select("r"), view.select("isc")])
    rows = [
        [row.name, f"{row.n_subjects:,}", interval(row), p_text(row.p), p_text(row.q)]
        for row in data.itertuples()
    ]
    caption = f"Mean r over all {view.unit}, and then over subjects. {METHOD} p is two-sided."
    return Table(
        _caption(view, caption),
        ["Features", "Subjects", "Mean", "p", "q"],
        [rows],
        data.drop(columns="name"),
    )


def region_table(view: GroupView) -> Table:
    data = pd.concat([view.select("r", overall=False), view.select("isc", overall=False)])
    names = [name for name in [*view.leading(), "ISC"] if name in {*data.name}]
    if not names:
        return Table("The subjects have no regions.", ["Region"], [], data.drop(columns="name"))
    cells = {(row.region, row.name): row for row in data.itertuples()}

    def text(row: Any) -> str:
        return MISSING if row is None else interval(row) + " *" * bool(row.q <= view.fdr)

    order = data[data.name == names[0]].sort_values("value", ascending=False)
    rows = [
        [region, f"{n:,}", *(text(cells.get((region, name))) for name in names)]
        for region, n in zip(order.region, order.n_subjects, strict=True)
    ]
    caption = (
        f"Mean r over subjects. {METHOD} A star marks q ≤ {view.fdr:g} over a column's regions."
    )
    return Table(
        _caption(view, caption), ["Region", "Subjects", *names], [rows], data.drop(columns="name")
    )


def interval(row: Any) -> str:
    value, low, high = (number(own, ".3f") for own in (row.value, row.low, row.high))
    return value if pd.isna(row.low) else f"{value} [{low}, {high}]"


def p_text(value: float) -> str:
    return MISSING if pd.isna(value) else f"{value:.4f}" if value >= 1e-4 else "<0.0001"


def _verdict(row: Any, fdr: float, above: str, below: str, neither: str) -> str:
    return neither if not row.q <= fdr else above if row.value > 0 else below


def _title(contrast: Contrast) -> str:
    sides = (feature_name(*features[:2]) for features, _ in contrast[1:3])
    return contrast.name if contrast.is_named else " − ".join(sides)


def _caption(view: GroupView, text: str) -> str:
    mark = f"{SIMULATED} " * bool(view.rows.simulated.any())
    return f"{mark}{text} Encoding is {PROTOCOLS[view.protocol].describe()}."
