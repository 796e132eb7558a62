"""Our scores beside each value that the paper's text quotes."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lexicortex.models.registry import MAPPINGS
from lexicortex.protocols.registry import PUBLISHED
from lexicortex.reporting.names import METRICS
from lexicortex.reporting.table import MISSING, SIMULATED, Table, number
from lexicortex.settings import StudySettings
from lexicortex.settings.dataset import PUBLISHED_TIMING
from lexicortex.settings.fitting import Recurrent, Ridge

SUBJECTS = ("UTS01", "UTS02", "UTS03")
STORY = "wheretheressmoke"
FAMILIES = {
    "ALBERT": ("albert/albert-base-v2", "albert/albert-large-v2"),
    "BERT": ("google-bert/bert-base-uncased", "google-bert/bert-large-uncased"),
    "RoBERTa": ("FacebookAI/roberta-base", "FacebookAI/roberta-large"),
    "GPT-2": ("openai-community/gpt2", "openai-community/gpt2-large"),
    "LLaMA": ("meta-llama/Llama-2-7b-hf", "meta-llama/Meta-Llama-3-8B"),
}
PAPER_MODELS = [model_id for family in FAMILIES.values() for model_id in family]
HEADER = ["Section", "Scores", "Models", "Paper", "Ours", "Cells", "Verdict"]


def why_no_verdict(study: StudySettings, simulated: bool) -> str:
    """Empty if the study has the paper's data and settings, and otherwise the reason."""
    dataset, default = study.dataset, StudySettings.model_fields
    if simulated:
        return "the responses are simulated"
    if (dataset.source, dataset.test_story) != ("ds003020", STORY):
        return f"the data is not ds003020's {STORY}"
    if not set(SUBJECTS) & set(dataset.subjects):
        return "none of the paper's subjects is in the study"
    unchanged = {
        "dataset.start": dataset.start == PUBLISHED_TIMING["start"],
        "ev_threshold": study.ev_threshold == default["ev_threshold"].default,
        "lowercase": study.lowercase,
        "transcription.use": study.transcription.use == "corrected",
        "ridge": study.ridge.model_dump(exclude={"alphas"})
        == Ridge().model_dump(exclude={"alphas"}),
        "bilstm": study.bilstm.model_dump(exclude={"seeds"})
        == Recurrent().model_dump(exclude={"seeds"}),
    }
    changed = [key for key, same in unchanged.items() if not same]
    return f"{' and '.join(changed)} departs from the paper's settings" if changed else ""


def published_table(scores: pd.DataFrame, quoted_file: str | Path, study: StudySettings) -> Table:
    """Compare under ``repeat_split``. A study on other data shows its own models, unjudged."""
    quoted = pd.read_csv(quoted_file, sep="\t", dtype={"section": str})
    reason = why_no_verdict(study, simulated := bool(scores.simulated.any()))
    ids = {model.name: _paper_id(model.id) for model in study.models}
    own = scores[(scores.protocol == PUBLISHED) & scores.model.isin(ids)].dropna(subset="value")
    own = own.assign(id=own.model.map(ids))
    if not reason:
        own = own[own.subject.isin(SUBJECTS) & own.id.isin(PAPER_MODELS)]
    results = [_compare(quote, own, judged=not reason) for quote in quoted.to_dict("records")]
    data = pd.concat([quoted, pd.DataFrame(results)], axis=1).assign(simulated=simulated)
    sentences = [
        SIMULATED if simulated else "",
        "Values quoted in the text of Liu & Kobayashi 2026, beside ours under repeat_split.",
        "A cell is one subject, model and representation.",
        f"There is no verdict, because {reason}."
        if reason
        else "Reproduced: all cells were run, and agree within the tolerance. Consistent: those "
        "that were run do not contradict the paper.",
    ]
    groups = [
        [_row(record, judged=not reason) for record in rows.to_dict("records")]
        for _, rows in data.groupby(["direction", "mapping"], sort=False)
    ]
    header = HEADER[:-1] if reason else HEADER
    return Table(" ".join(filter(None, sentences)), header, groups, data, n_labels=3)


def _paper_id(model_id: str) -> str:
    """The Hub also knows the older models by their last part alone."""
    return next((full for full in PAPER_MODELS if full.split("/")[1] == model_id), model_id)


def _models(names: str) -> list[str]:
    if names == "all":
        return PAPER_MODELS
    return [full for name in names.split(", ") for full in FAMILIES.get(name, [_paper_id(name)])]


def _compare(quote: Mapping[str, Any], scores: pd.DataFrame, *, judged: bool) -> dict[str, Any]:
    keys = ["mapping", "direction", "voxels", "metric"]
    own = scores[(scores[keys] == [quote[key] for key in keys]).all(axis=1)]
    kinds, models = quote["representations"].split("/"), _models(quote["models"])
    subjects = SUBJECTS if quote["subjects"] == "all" else [quote["subjects"]]
    own = own[own.representation.isin(kinds)]
    own = own if quote["models"] == "all" else own[own.id.isin(models)]
    own = own if quote["subjects"] == "all" else own[own.subject.isin(subjects)]
    cells = len(own.drop_duplicates(["subject", "id", "representation"]))
    needed = len(kinds) * len(models) * len(subjects)
    return {
        "our_low": own.value.min(),
        "our_high": own.value.max(),
        "cells": cells,
        "paper_cells": needed,
        "verdict": _verdict(quote, own.value, complete=cells == needed) if judged else "",
    }


def _verdict(quote: Mapping[str, Any], values: pd.Series, *, complete: bool) -> str:
    """Some of the cells can contradict a range, but only all of them can reproduce it."""
    if values.empty:
        return "not run"
    low, high, slack = quote["low"], quote["high"], quote["tolerance"]
    inside = values.between(low - slack, high + slack)
    if quote["kind"] in ("most", "either"):
        agrees = inside.mean() > 0.5 if quote["kind"] == "most" else inside.any()
        return ("reproduced" if agrees else "differs") if complete else "too few cells"
    if not inside.all():
        return "differs"
    if not complete:
        return "consistent"
    ends = [(low, values.min()), (high, values.max())] if quote["kind"] == "range" else []
    reached = all(abs(ours - end) <= slack for end, ours in ends if math.isfinite(end))
    return "reproduced" if reached else "differs"


def _row(record: Mapping[str, Any], *, judged: bool) -> list[str]:
    spec = ".4f" if (record["direction"], record["metric"]) == ("decoding", "r2") else ".3f"
    mapping = MAPPINGS[record["mapping"]].heading
    voxels = {"all": "All", "high_ev": "HighEV"}[record["voxels"]]
    who = f"{record['models']} {record['representations'].upper()}"
    row = [
        record["section"],
        f"{mapping} {record['direction'][:3]}. {METRICS[record['metric']]} ({voxels})",
        who if record["subjects"] == "all" else f"{who}, {record['subjects']}",
        "mostly " * (record["kind"] == "most") + _interval(record["low"], record["high"], spec),
        _interval(record["our_low"], record["our_high"], spec) if record["cells"] else MISSING,
        f"{record['cells']} of {record['paper_cells']}" if judged else str(record["cells"]),
    ]
    return [*row, record["verdict"]] if judged else row


def _interval(low: float, high: float, spec: str) -> str:
    if math.isinf(low):
        return f"up to {number(high, spec)}" if high else "negative"
    if math.isinf(high):
        return f"from {number(low, spec)}" if low else "positive"
    return " to ".join(dict.fromkeys([number(low, spec), number(high, spec)]))
