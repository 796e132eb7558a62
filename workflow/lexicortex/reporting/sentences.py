"""What the scores and the checks say, in words."""

from collections.abc import Iterator, Mapping

import pandas as pd

from lexicortex.evaluation.lags import Peak
from lexicortex.reporting.heldout import Comparison
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.table import number

CHANCE = 0.03
"""Ten minutes of held-out story give a mean r of about this size by chance alone."""


def describe(comparison: Comparison) -> Iterator[str]:
    """The best model, how it stands to the controls, and how HS stands to IE."""
    r = comparison.r.dropna()
    is_control = r.index.get_level_values("representation") == "control"
    models, controls = r[~is_control], r[is_control].droplevel("representation")
    chance = max([CHANCE, *controls[controls.index == "random"].mean(axis=1).abs()])
    if len(models):
        best = models.mean(axis=1).idxmax()
        name, own = feature_name(*best), models.loc[best]
        if own.mean() <= chance:
            yield f"No model is clear of chance: the highest, {name}, has r = {_level(own)}."
        else:
            yield f"{name} scores highest of the models, with r = {_level(own)}."
            yield from _against_controls(own, controls, comparison.direction)
    if len(controls):
        levels = (f"{control} has r = {_level(row)}" for control, row in controls.iterrows())
        yield f"Of the controls, {' and '.join(levels)}."
    elif "control" not in comparison.r.index.get_level_values("representation"):
        yield "No control was run, so these scores have no baseline."
    if len(models) and own.mean() > chance:
        yield from _hs_against_ie(models)
    if len(r) < len(comparison.r):
        yield "Feature sets that lack a score for some subject are left out here."


def describe_lags(peaks: Mapping[str, Peak]) -> Iterator[str]:
    """Any subject whose responses are out of time comes first."""
    yield from (peak.warning(s) for s, peak in peaks.items() if peak.verdict == "out of time")
    if lags := [peak.lag for peak in peaks.values() if peak.verdict == "in time"]:
        span = _span(pd.Series(lags), "g")
        share = _subjects(len(lags), len(peaks))
        yield f"Responses follow the words by {span} s, as expected, in {share}."
    if unclear := [subject for subject, peak in peaks.items() if peak.verdict == "unclear"]:
        yield (
            f"Word rate has no clear best lag for {', '.join(unclear)}, so the timing is not "
            "confirmed. One short or noisy story can cause that, and so can the wrong words or TR."
        )


def describe_voxels(counts: pd.DataFrame, threshold: float, unit: str) -> Iterator[str]:
    """Sum up Table 3's data."""
    repeated = counts.dropna(subset="high_ev_percent").high_ev_percent
    if len(repeated):
        yield f"{_span(repeated, '.1f')}% of a subject's {unit} have an EV above {threshold:g}."
    if missing := len(counts) - len(repeated):
        share = _subjects(missing, len(counts))
        yield f"There are no repeats, and so no EV or noise ceiling, in {share}."
    if counts.left_out.any():
        yield f"Left out as NaN or constant: {_span(counts.left_out, ',.0f')} {unit} a subject."
    else:
        yield f"No {unit} are left out."


def _against_controls(own: pd.Series, controls: pd.DataFrame, direction: str) -> Iterator[str]:
    # A decoder of word rate has another target, so it is no baseline for a model's decoder.
    rivals = controls if direction == "encoding" else controls[controls.index == "random"]
    wins = (rivals < own).sum(axis=1)
    beaten = [f"{name} in {_subjects(n, len(own))}" for name, n in wins[wins > 0].items()]
    clauses = [f"beats {', and '.join(beaten)}"] if beaten else []
    if (wins == 0).any():
        clauses.append(f"does not beat {' or '.join(wins.index[wins == 0])} in any subject")
    if clauses:
        yield f"It {', but '.join(clauses)}."


def _hs_against_ie(models: pd.DataFrame) -> Iterator[str]:
    kinds = models.stack().unstack("representation")
    if {"ie", "hs"} <= set(kinds) and len(gain := (kinds.hs - kinds.ie).dropna()):
        yield (
            f"HS scores above IE in {(gain > 0).sum()} of {len(gain)} pairs of model and subject; "
            f"the mean of HS − IE is {number(gain.mean(), '.3f')}."
        )


def _level(r: pd.Series) -> str:
    mean = number(r.mean(), ".3f")
    return mean if len(r) == 1 else f"{mean} (subjects: {_span(r, '.3f')})"


def _span(values: pd.Series, spec: str) -> str:
    return " to ".join(dict.fromkeys(number(value, spec) for value in (values.min(), values.max())))


def _subjects(n: int, of: int) -> str:
    return f"{n} of {of} subject{'s' * (of > 1)}"
