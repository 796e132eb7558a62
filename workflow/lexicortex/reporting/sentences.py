"""What the checks of the data say, in words."""

from collections.abc import Iterator, Mapping

import pandas as pd

from lexicortex.evaluation.lags import Peak
from lexicortex.reporting.table import number


def describe_lags(peaks: Mapping[str, Peak]) -> Iterator[str]:
    """Any subject whose responses are out of time comes first."""
    yield from (peak.warning(s) for s, peak in peaks.items() if peak.verdict == "out of time")
    if lags := [peak.lag for peak in peaks.values() if peak.verdict == "in time"]:
        seconds = span(pd.Series(lags), "g")
        share = subjects(len(lags), len(peaks))
        yield f"Responses follow the words by {seconds} s, as expected, in {share}."
    if unclear := [subject for subject, peak in peaks.items() if peak.verdict == "unclear"]:
        yield (
            f"Word rate has no clear best lag for {', '.join(unclear)}, so the timing is not "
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


def span(values: pd.Series, spec: str) -> str:
    return " to ".join(dict.fromkeys(number(value, spec) for value in (values.min(), values.max())))


def subjects(n: int, of: int) -> str:
    return f"{n} of {of} subject{'s' if of > 1 else ''}"
