"""What the held-out scores and their tests say, in words."""

from collections.abc import Iterator

import pandas as pd

from lexicortex.labels import PARTS, control_of, is_control
from lexicortex.reporting.heldout import Comparison
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.sentences import span, subjects
from lexicortex.reporting.table import number


def describe(comparison: Comparison, fdr: float) -> Iterator[str]:
    """The best model against chance and the controls; then representations, then mappings.

    A difference is spoken of only where its q is at most ``fdr``.
    """
    r, tests = comparison.r.dropna(), comparison.tests
    tests = tests.assign(above=(tests.q <= fdr) & (tests.value > 0))
    tests = tests.assign(below=(tests.q <= fdr) & (tests.value < 0))
    controlling = [is_control(*features) for features in r.index]
    models, controls = r.drop(r.index[controlling]), r.loc[r.index[controlling]]
    if len(models):
        yield from _best_model(models, tests)
    if len(plain := controls.query("representation == 'control'")):
        levels = (f"{name} has r = {_level(row)}" for (name, _), row in plain.iterrows())
        yield f"Of the controls, {', and '.join(levels)}."
    elif not any(is_control(*features) for features in comparison.r.index):
        yield "No control was run, so these scores have no baseline."
    kinds = tests.query("contrast == 'representation' and model == against_model")
    for (first, second), own in kinds.groupby(["representation", "against_representation"]):
        yield from _paired(own, first.upper(), second.upper(), "model and subject")
    yield from _paired(
        tests.query("contrast == 'mapping'"), "Ridge", "the BiLSTM", "features and subject"
    )
    if len(r) < len(comparison.r):
        yield "Feature sets that lack a score for some subject are left out here."


def describe_partition(tests: pd.DataFrame, fdr: float) -> Iterator[str]:
    """For each model, the parts of its variance that are reliably above zero."""
    for model, own in tests.groupby("model", sort=False):
        found = own.assign(above=(own.q <= fdr) & (own.value > 0)).groupby("representation").above
        ie, hs, either = (subjects(found.sum()[p], found.size()[p]) for p in list(PARTS)[1:])
        yield (
            f"Beyond word rate, {model}'s HS reliably explains variance of its own in {hs}, and "
            f"its IE in {ie}. They have a reliable part in common in {either}."
        )


def _best_model(models: pd.DataFrame, tests: pd.DataFrame) -> Iterator[str]:
    best = models.mean(axis=1).idxmax()
    name, level = feature_name(*best), _level(models.loc[best])
    own = tests[(tests.model == best[0]) & (tests.representation == best[1])]
    chance = own.query("contrast == 'chance'")
    if chance.q.isna().all():
        yield f"{name} has the highest mean, r = {level}, but the test side is too short for tests."
        return
    if not chance.above.any():
        yield f"The model with the highest mean, {name}, is not clear of chance: r = {level}."
        return
    clear = subjects(chance.above.sum(), len(chance))
    yield f"{name} has the highest mean of the models, r = {level}, and is above chance in {clear}."
    beaten, unbeaten = [], []
    for control, rivals in own.query("contrast == 'control'").groupby("against_model", sort=False):
        base, kind = control_of(control)
        rival = f"its {kind} control" if base else kind
        if wins := rivals.above.sum():
            beaten.append(f"{rival} in {subjects(wins, len(rivals))}")
        else:
            unbeaten.append(rival)
    clauses = [f"beats {', and '.join(beaten)}"] * bool(beaten)
    clauses += [f"does not reliably beat {' or '.join(unbeaten)} in any subject"] * bool(unbeaten)
    if clauses:
        yield f"It {', but '.join(clauses)}."


def _paired(tests: pd.DataFrame, first: str, second: str, pairs: str) -> Iterator[str]:
    if (tests := tests.dropna(subset="q")).empty:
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
