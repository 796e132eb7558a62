"""Tables 4 to 7, and their held-out companions: each feature set's scores for each subject."""

from collections.abc import Sequence

import pandas as pd

from lexicortex.models.registry import MAPPINGS
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.table import SIMULATED, Cell, Style, Table, Text, number

COLUMNS = {
    "encoding": {
        ("r", "all"): "r (All)",
        ("r", "high_ev"): "r (HighEV)",
        ("r2_norm", "high_ev"): "Norm. R² (HighEV)",
    },
    "decoding": {
        ("r2", "all"): "R² (All)",
        ("cosine", "all"): "CosSim (All)",
        ("r2", "high_ev"): "R² (HighEV)",
        ("cosine", "high_ev"): "CosSim (HighEV)",
    },
}
DIGITS = {("decoding", "r2"): 4}
WHY_MISSING = {
    "encoding": "there are no repeats to measure EV and the ceiling on, or no voxel passes.",
    "decoding": "the training side has no repeats to measure EV on, or no voxel passes.",
}


def score_table(
    scores: pd.DataFrame, mapping: str, direction: str, protocol: str, ev_threshold: float
) -> Table:
    """Lay out the rows of ``scores.tsv`` for one mapping, direction and protocol."""
    own = scores[
        (scores[["mapping", "direction", "protocol"]] == [mapping, direction, protocol]).all(axis=1)
    ]
    keys = ["subject", "model", "representation"]
    data = own[[*keys, "mapping", "direction", "protocol", "simulated"]].drop_duplicates()
    digits, n_seeds = {}, max(own.n_seeds, default=1)
    for metric, voxels in COLUMNS[direction]:
        column = own[(own.metric == metric) & (own.voxels == voxels)]
        name = f"{metric}_{voxels}"
        names = {"value": name, "sd": f"{name}_sd"} if n_seeds > 1 else {"value": name}
        data = data.merge(column[[*keys, *names]].rename(columns=names), "left", keys)
        digits[name] = DIGITS.get((direction, metric), 3)

    marked = data.assign(role=data.model.map(dict(zip(own.model, own.role, strict=True))))
    marked["control"] = marked.role != "model"
    kinds = marked.representation[marked.role != "baseline"].unique()
    kinds = [kind for kind in kinds if kind not in ("own", "control")]
    sentences = [
        SIMULATED if data.simulated.any() else "",
        f"{direction.capitalize()} with {MAPPINGS[mapping].label},",
        f"{PROTOCOLS[protocol].describe()}.",
        f"Each model's cell shows {'/'.join(kinds).upper()}." if kinds else "",
        f"Values are means over {n_seeds} seeds." if n_seeds > 1 else "",
        f"HighEV is the voxels with EV > {ev_threshold:g}.",
        "Within a subject and a representation, the best model is bold and the worst underlined."
        if marked[~marked.control].model.nunique() > 1
        else "",
    ]
    return Table(
        " ".join(filter(None, sentences)),
        ["Subject", "Features", *COLUMNS[direction].values()],
        [_subject_rows(rows, digits, kinds) for _, rows in marked.groupby("subject", sort=False)],
        data,
        n_labels=2,
        notes=[f"A dash means that {WHY_MISSING[direction]}"]
        * int(data[list(digits)].isna().any(axis=None)),
    )


def _subject_rows(data: pd.DataFrame, digits: dict[str, int], kinds: list[str]) -> list[list[Cell]]:
    texts = {column: _mark(data, column, places) for column, places in digits.items()}
    rows: list[list[Cell]] = []
    for model, own in data.reset_index(drop=True).groupby("model", sort=False):
        label = f"{model} ({own.role.iloc[0]})" if own.control.iloc[0] else model
        if set(own.representation) < set(kinds):
            label += f", {'/'.join(own.representation).upper()}"
        cells = [[column[row] for row in own.index] for column in texts.values()]
        rows.append(["" if rows else own.subject.iloc[0], label, *cells])
    if all(f"{column}_sd" in data for column in digits):
        spreads = [number(data[f"{c}_sd"].max(), f".{places}f") for c, places in digits.items()]
        rows.append(["", "Largest SD over seeds", *spreads])
    return rows


def _mark(data: pd.DataFrame, column: str, places: int) -> Sequence[Text]:
    """Values that print alike share a mark, and controls and baselines take none."""
    shown = data[column].map(lambda value: round(float(value), places))
    rivals = shown.mask(data.control).groupby(data.representation)
    marked = []
    for value, control, best, worst in zip(
        shown, data.control, rivals.transform("max"), rivals.transform("min"), strict=True
    ):
        style: Style = "plain"
        if not control and best > worst:
            style = "bold" if value == best else "underline" if value == worst else "plain"
        marked.append(Text(number(value, f".{places}f"), style))
    return marked
