"""What the held-out scores and their tests say, in words."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from lexicortex.models.registry import MAPPINGS
from lexicortex.reporting.heldout import Comparison
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.sentences import listed, span, subjects
from lexicortex.reporting.table import number
from lexicortex.statistics.pairs import KINDS
from lexicortex.statistics.partition import Partition


def headline(comparison: Comparison, fdr: float, unit: str = "voxels") -> Iterator[str]:
    """The best model against chance and the controls, and the controls' own scores.

    A difference is spoken of only where its q is at most ``fdr``.
    """
    r, tests = _scored(comparison).dropna(), _with_verdicts(comparison.tests, fdr)
    controlling = [model in comparison.controls for model, _ in r.index]
    models, controls = r.drop(r.index[controlling]), r.loc[r.index[controlling]]
    if models.size:
        best = models.mean(axis=1).idxmax()
        own = tests[(tests.model == best[0]) & (tests.representation == best[1])]
        yield from _best_model(feature_name(*best), models.loc[best], own, comparison.controls)
        if len(shares := 100 * comparison.significant.loc[best].dropna()):
            yield f"Of all {unit}, it predicts {span(shares, '.1f')}% above chance."
    is_baseline = [model in comparison.baselines for model, _ in controls.index]
    if (baselines := controls.loc[is_baseline]).size:
        levels = (f"{name} has r = {_level(row)}" for (name, _), row in baselines.iterrows())
        yield f"Of the baselines, {', and '.join(levels)}."
    if (plain := controls.query("representation == 'control'")).size:
        levels = (f"{name} has r = {_level(row)}" for (name, _), row in plain.iterrows())
        yield f"Of the controls, {', and '.join(levels)}."
    elif not any(model in comparison.controls for model, _ in comparison.r.index):
        yield "No control was run, so these scores have no baseline."
    for name, own in tests[~tests.contrast.isin(KINDS)].groupby("contrast", sort=False):
        row = next(own.itertuples())
        first = feature_name(row.model, row.representation)
        second = feature_name(row.against_model, row.against_representation)
        yield (
            f"The contrast {name}, {first} less {second}, is {_level(own.value)}: reliably above "
            f"zero in {subjects(own.above.sum(), len(own))}, and below in {own.below.sum()}."
        )
    if len(unscored := comparison.r.columns.difference(r.columns)):
        yield f"There is no score for {listed(unscored)}."


def describe(comparison: Comparison, fdr: float, unit: str = "voxels") -> Iterator[str]:
    """The `headline`; then representations, then mappings."""
    yield from headline(comparison, fdr, unit)
    tests = _with_verdicts(comparison.tests, fdr)
    kinds = tests.query("contrast == 'representation' and model == against_model")
    for (first, second), own in kinds.groupby(["representation", "against_representation"]):
        yield from _paired(own, first.upper(), second.upper(), "model and subject")
    for first, own in tests.query("contrast == 'mapping'").groupby("first_mapping"):
        names = MAPPINGS[first].heading, MAPPINGS[comparison.mapping].label
        yield from _paired(own, *names, "features and subject")
    if _scored(comparison).isna().any(axis=None):
        yield "Feature sets that lack a score for some subject are left out here."


def describe_partition(
    tests: pd.DataFrame, partitions: Sequence[Partition], fdr: float
) -> Iterator[str]:
    """For each partition, its parts, and in whom they are reliably above zero."""
    for name, parts in partitions:
        if (own := _with_verdicts(tests[tests.model == name], fdr)).empty:
            yield f"The test side is too short to test the parts of {name}."
            continue
        each = ((part.label, own[own.representation == part.name]) for part in parts)
        told = (
            f"{label} explains {number(100 * rows.value.mean(), '.2f')}% of the variance "
            f"(reliably above zero in {subjects(rows.above.sum(), len(rows))})"
            for label, rows in each
            if len(rows)
        )
        yield f"In the partition {name}, {'; '.join(told)}."


def _scored(comparison: Comparison) -> pd.DataFrame:
    return comparison.r.dropna(axis=1, how="all")


def _with_verdicts(tests: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """The tests that could be made. One that could not is neither passed nor failed."""
    made = tests.dropna(subset="q")
    reliable = made.q <= fdr
    return made.assign(above=reliable & (made.value > 0), below=reliable & (made.value < 0))


def _best_model(
    name: str, r: pd.Series, tests: pd.DataFrame, controls: Mapping[str, str]
) -> Iterator[str]:
    level, chance = _level(r), tests.query("contrast == 'chance'")
    if chance.empty:
        yield f"{name} has the highest mean, r = {level}, but the test side is too short for tests."
        return
    if chance.above.any():
        clear = subjects(chance.above.sum(), len(chance))
        yield (
            f"{name} has the highest mean of the models, r = {level}, and is above chance in "
            f"{clear}."
        )
    else:
        yield f"The model with the highest mean, {name}, is not clear of chance: r = {level}."
    wins, losses, ties = [], [], []
    for control, own in tests.query("contrast == 'control'").groupby("against_model", sort=False):
        rival = controls[control]
        if own.above.any():
            wins.append(f"{rival} in {subjects(own.above.sum(), len(own))}")
        elif chance.above.any():
            ties.append(rival)
        if own.below.any():
            losses.append(f"{rival} in {subjects(own.below.sum(), len(own))}")
    clauses = [f"beats {', and '.join(wins)}"] * bool(wins)
    clauses += [f"does not reliably beat {' or '.join(ties)} in any subject"] * bool(ties)
    if clauses:
        yield f"It {', but '.join(clauses)}."
    if losses:
        yield f"It loses to {', and to '.join(losses)}."
    if len(untested := r.index.difference(chance.subject)):
        yield f"These counts leave out {listed(untested)}, whose test side is too short to test."


def _paired(tests: pd.DataFrame, first: str, second: str, pairs: str) -> Iterator[str]:
    if tests.empty:
        return
    if not (tests.above.any() or tests.below.any()):
        yield f"{first} and {second} do not differ reliably in any pair of {pairs}."
        return
    yield (
        f"{first} is reliably above {second} in {tests.above.sum()} of {len(tests)} pairs of "
        f"{pairs}, and below in {tests.below.sum()}; the mean difference is "
        f"{number(tests.value.mean(), '.3f')}."
    )


def _level(r: pd.Series) -> str:
    mean = number(r.mean(), ".3f")
    return mean if len(r) == 1 else f"{mean} (subjects: {span(r, '.3f')})"
