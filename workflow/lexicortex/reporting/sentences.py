"""What the checks of the data say, in words."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from lexicortex.evaluation.lags import Peak, lag_warnings
from lexicortex.reporting.table import number

MOST_NAMED = 6


def describe_lags(
    pooled: Mapping[str, Peak], stories: Mapping[str, Mapping[str, Peak]], tested: Mapping[str, str]
) -> Iterator[str]:
    """Whatever is out of time comes first. All three are by subject; ``tested`` names a story."""
    warnings = {s: lag_warnings(s, peak, stories[s]) for s, peak in pooled.items()}
    yield from first_few([warning for own in warnings.values() for warning in own], "lags/")
    others = {subject: peak for subject, peak in pooled.items() if not warnings[subject]}
    confirmed = [s for s, peak in others.items() if peak.verdict == "in time"]
    doubted = [s for s in confirmed if stories[s][tested[s]].verdict != "in time"]
    if lags := [others[s].lag for s in confirmed if s not in doubted]:
        seconds = span(pd.Series(lags), "g")
        share = subjects(len(lags), len(pooled))
        yield f"Responses follow the words by {seconds} s, as expected, in {share}."
    if doubted:
        yield (
            f"For {listed(doubted)}, the stories together are in time, but the test story has "
            "no clear best lag by itself, so its timing is not confirmed."
        )
    alone = [peak.verdict == "in time" for s in confirmed for peak in stories[s].values()]
    if not all(alone):
        yield f"Taken alone, {sum(alone)} of these {len(alone)} scans show their lag clearly."
    if unclear := [subject for subject in others if subject not in confirmed]:
        yield (
            f"Word rate has no clear best lag for {listed(unclear)}, so the timing is not "
            "confirmed. One short or noisy story can cause that, and so can the wrong words or TR."
        )


def describe_voxels(counts: pd.DataFrame, threshold: float, unit: str) -> Iterator[str]:
    """Sum up Table 3's data."""
    repeated = counts.dropna(subset="high_ev_percent").high_ev_percent
    if len(repeated):
        yield f"{span(repeated, '.1f')}% of a subject's {unit} have an EV above {threshold:g}."
    if missing := len(counts) - len(repeated):
        share = subjects(missing, len(counts))
        yield f"There are no repeats, and so no EV or noise ceiling, in {share}."
    if counts.left_out.any():
        yield f"Left out as NaN or constant: {span(counts.left_out, ',.0f')} {unit} a subject."
    else:
        yield f"No {unit} are left out."


def listed(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMED + 1:
        return ", ".join(names)
    return f"{', '.join(names[:MOST_NAMED])} and {len(names) - MOST_NAMED:,} others"


def first_few(warnings: Sequence[str], where: str) -> Iterator[str]:
    yield from warnings[:MOST_NAMED]
    if more := warnings[MOST_NAMED:]:
        yield f"{len(more):,} more such cases are in {where}."


def span(values: pd.Series, spec: str) -> str:
    return " to ".join(dict.fromkeys(number(value, spec) for value in (values.min(), values.max())))


def subjects(n: int, of: int) -> str:
    return f"{n} of {of} subject{'s' if of > 1 else ''}"
