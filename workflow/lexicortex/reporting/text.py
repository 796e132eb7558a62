"""Decoded text: its scores beside the null's, some windows of it, and what those say."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from lexicortex.reporting.sentences import subjects
from lexicortex.reporting.table import SIMULATED, Table, number
from lexicortex.storage.tsv import read_tsv

METRICS = {
    "wer": "WER",
    "bleu1": "BLEU-1",
    "meteor": "METEOR",
    "bertscore": "BERTScore",
    "rank_accuracy": "Rank accuracy",
}
TIMINGS = {"predicted": "Predicted", "true": "True (given)"}
LABELS = ["subject", "story", "timing", "system", "metric", "true", "decoded"]


def read_text_scores(path: str | Path) -> pd.DataFrame:
    """``null`` and ``true`` stay text."""
    return read_tsv(path, LABELS)


def score_table(scores: pd.DataFrame, n_nulls: int, scorer: str) -> Table:
    groups = []
    for timing, label in TIMINGS.items():
        rows: list[list[str]] = []
        for subject, own in scores[scores.timing == timing].groupby("subject", sort=False):
            decoder, null = (own[own.system == s].set_index("metric") for s in ("decoder", "null"))
            cells = {
                "Decoder": [number(decoder.value[metric], ".3f") for metric in METRICS],
                "Null": [number(null.value[metric], ".3f") for metric in METRICS],
                "p": [number(decoder.p[metric], ".3f") for metric in METRICS],
            }
            for place, (system, values) in enumerate(cells.items()):
                rows.append(["" if rows else label, "" if place else subject, system, *values])
        groups += [rows] * bool(rows)
    caption = (
        f"{SIMULATED} "
        * bool(scores.simulated.any())
        + "Text decoded from a held-out story, as means over windows of 20 s. "
        "A lower WER is better. "
        "The null is the same decoder's text for other times of the scan, with as many words; p is "
        f"one-sided, from {n_nulls} draws. BERTScore and rank accuracy are by {scorer}."
    )
    notes = ["True word times are information that no scan gave."] * ("true" in {*scores.timing})
    header = ["Word times", "Subject", "", *METRICS.values()]
    return Table(caption, header, groups, scores, n_labels=3, notes=notes)


def window_table(windows: pd.DataFrame, drawn: Sequence[str]) -> Table:
    """Each subject's best, middle and worst window. The data have them all."""
    timing, groups = _leading(windows), []
    for subject in drawn:
        own = windows[(windows.subject == subject) & (windows.timing == timing)]
        own = own.sort_values("bleu1", ascending=False, kind="stable")
        chosen = zip(
            ("Best", "Middle", "Worst"), own.iloc[[0, len(own) // 2, -1]].itertuples(), strict=True
        )
        groups.append(
            [
                [
                    f"{subject}, {name.lower()} ({row.start:g} s)",
                    row.true,
                    row.decoded,
                    f"{row.bleu1:.2f}",
                ]
                for name, row in chosen
            ]
        )
    caption = (
        f"{SIMULATED} "
        * bool(windows.simulated.any())
        + f"What was heard and what was decoded with {timing} word times, in the windows of 20 s "
        "with the best, the middle and the worst BLEU-1."
    )
    return Table(caption, ["Window", "Heard", "Decoded", "BLEU-1"], groups, windows, n_labels=3)


def describe_text(scores: pd.DataFrame, hours: pd.Series, level: float) -> Iterator[str]:
    """``hours`` has each subject's training scans."""
    own = scores[(scores.timing == (timing := _leading(scores))) & (scores.metric == "bleu1")]
    decoder, null = (own[own.system == system] for system in ("decoder", "null"))
    passed = subjects(n_passed := (decoder.p <= level).sum(), len(decoder))
    yield (
        f"With {timing} word times, decoded text has a BLEU-1 of {decoder.value.mean():.3f}, and "
        f"its null {null.value.mean():.3f}. It is above the null at p ≤ {level:g} in {passed}."
    )
    if not n_passed:
        yield "So nothing shows that the text follows the scans, however fluent it is."
    yield (
        "Such a decoder recovers the gist at best, and not the words. It works only for a person "
        f"who gave hours of training data; here each gave {hours.mean():.1f} hours on average."
    )


def _leading(rows: pd.DataFrame) -> str:
    return next(timing for timing in TIMINGS if timing in {*rows.timing})
