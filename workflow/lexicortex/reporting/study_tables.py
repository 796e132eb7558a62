"""Tables 1 to 3: the words, the models and the voxels."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lexicortex.evaluation.responses import Responses
from lexicortex.features.stored import StoryFeatures
from lexicortex.reporting.table import MISSING, SIMULATED, Table, number
from lexicortex.stimulus.timing import Timing

EXAMPLE_TRS = 3


def timing_table(words: pd.DataFrame, timing: Timing, story: str, simulated: bool) -> Table:
    """Table 1: the words of the first TRs, counted from 1 as in the paper."""
    data = words.assign(tr=timing.rows(words) + 1)[["tr", "word", "onset", "offset"]]
    data = data[data.tr.between(1, EXAMPLE_TRS)]
    groups = []
    for tr in range(1, EXAMPLE_TRS + 1):
        start = timing.start + (tr - 1) * timing.tr
        label = [str(tr), f"{number(start, 'g')} to {number(start + timing.tr, 'g')}"]
        rows = [
            [word, number(onset, ".2f"), number(offset, ".2f")]
            for _, word, onset, offset in data[data.tr == tr].itertuples(index=False)
        ] or [[MISSING] * 3]
        groups.append([[*(["", ""] if i else label), *row] for i, row in enumerate(rows)])
    caption = (
        f"{'Simulated word times. ' if simulated else ''}The words of TRs 1–{EXAMPLE_TRS} in "
        f"{story}. A word belongs to the TR that holds its midpoint."
    )
    header = ["TR", "Audio (s)", "Word", "Onset (s)", "Offset (s)"]
    return Table(caption, header, groups, data.assign(simulated=simulated), n_labels=3)


def model_table(features: Mapping[str, StoryFeatures], story: str, n_trs: int) -> Table:
    """Table 2: each model's size, and its sub-tokens within the scan of the test story."""
    columns = ["model", "layers", "hidden_size", "heads", "trs", "tokens"]
    data = pd.DataFrame(
        [
            {"model": model, **own.architecture, "trs": n_trs, "tokens": own.n_tokens[:n_trs].sum()}
            for model, own in features.items()
        ],
        columns=columns,
    )
    rows = [
        [model, *(f"{size:,}" if size else MISSING for size in sizes), f"{n_trs} ({tokens:,})"]
        for model, *sizes, _, tokens in data.itertuples(index=False)
    ]
    caption = (
        f"Language models. Token vectors are averaged within each TR of {story}. "
        "In parentheses are the sub-tokens in those TRs, counted word by word."
    )
    return Table(caption, ["Model", "Layers", "Hidden size", "Heads", "TRs (tokens)"], [rows], data)


def voxel_table(subjects: Mapping[str, Responses], threshold: float) -> Table:
    """Table 3: each subject's voxels, and how many pass the threshold by either EV."""
    records, rows = [], []
    for subject, responses in subjects.items():
        story = responses.test_story
        valid, repeats = responses.valid(*responses.lengths), responses.n_repeats[story]
        counts = {"repeats": repeats, "voxels": len(valid), "left_out": (~valid).sum()}
        record, row = (
            {"subject": subject, **counts},
            [subject, *(f"{n:,}" for n in counts.values())],
        )
        for column, name in {"high_ev": "ev", "high_variance_ratio": "variance_ratio"}.items():
            n = (responses.statistic(story, name) > threshold).sum() if repeats > 1 else np.nan
            record |= {column: n, f"{column}_percent": 100 * n / len(valid)}
            row.append(f"{n:,} ({n / len(valid):.1%})" if repeats > 1 else MISSING)
        records.append({**record, "simulated": responses.simulated})
        rows.append(row)
    data = pd.DataFrame(records)
    stories = " or ".join(dict.fromkeys(own.test_story for own in subjects.values()))
    caption = (
        f"Voxels, and high-EV voxels (EV > {threshold:g}) on all TRs of {stories}. EV is the "
        "squared correlation between the odd and the even repeats. The last column counts by the "
        "other estimator, the bias-corrected variance ratio. A voxel is left out if it has NaN, "
        "or is constant, in any repeat of any story."
    )
    return Table(
        f"{SIMULATED} {caption}" if data.simulated.any() else caption,
        ["Subject", "Repeats", "Voxels", "Left out", "High EV", "High variance ratio"],
        [rows],
        data,
        notes=["A dash means that there are no repeats."] if (data.repeats < 2).any() else [],
    )
