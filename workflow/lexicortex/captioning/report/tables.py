"""Table 1, the table under BrainHub's protocol, and the differences from the controls."""

from collections.abc import Mapping

import pandas as pd

from lexicortex.captioning.metrics.differences import METRICS, PAIRS, paired_differences
from lexicortex.reporting.table import MISSING, SIMULATED, Table, number

SYSTEMS = {
    "nearest": "1. Nearest training caption",
    "end_to_end": "2. Encoder and decoder, no embedding",
    "paper": "3. DreamCatcher",
    "improved": "Improved",
    "constant": "Control: one constant caption",
    "paper_shuffled": "Control: DreamCatcher, shuffled fMRI",
    "improved_shuffled": "Control: improved, shuffled fMRI",
    "ceiling": "Ceiling: true embeddings",
}
PAPER_METRICS = {
    "sentence_best": "Sentence, best",
    "sentence_first": "Sentence, first",
    "nltk_meteor_best": "METEOR (NLTK), best",
    "nltk_meteor_first": "METEOR (NLTK), first",
    "perplexity": "Perplexity",
}
BRAINHUB_METRICS = {f"bleu{n}": f"BLEU-{n}" for n in range(1, 5)}
BRAINHUB_METRICS |= {"meteor": "METEOR 1.5", "rouge_l": "ROUGE-L", "cider": "CIDEr"}
NAMES = PAPER_METRICS | BRAINHUB_METRICS


def table_one(scores: pd.DataFrame) -> Table:
    caption = (
        "Captions of unseen images. Rows 1 to 3 are our reading of the paper's. A score is against "
        "the best of an image's references, or against its first. Perplexity is of all references, "
        "with rare words as one token, and a dash means that there is no decoder."
    )
    return _score_table(scores, PAPER_METRICS, caption)


def brainhub_table(scores: pd.DataFrame) -> Table:
    caption = "The same captions under BrainHub's protocol: PTB tokens, against all references."
    return _score_table(scores, BRAINHUB_METRICS, caption)


def difference_table(each: pd.DataFrame) -> Table:
    data = paired_differences(each)
    cells = {
        (row.subject, row.system, row.against, row.metric): "{} ({} to {})".format(
            *(number(value, ".3f") for value in (row.difference, row.low, row.high))
        )
        for row in data.itertuples()
    }
    short = {"paper": "DreamCatcher", "improved": "Improved", "constant": "Constant caption"}
    groups = [
        [
            [subject, short[system], short.get(other, "Shuffled fMRI")]
            + [cells.get((subject, system, other, metric), "missing") for metric in METRICS]
            for system, other in PAIRS
        ]
        for subject in data.subject.unique()
    ]
    caption = (
        "Differences in the scores of the other two tables, with 95% paired t intervals over the "
        "test images. They leave out the variation between runs of training."
    )
    header = ["Subject", "System", "Less", *(NAMES[metric] for metric in METRICS)]
    return Table(caption, header, groups, data, 3, [SIMULATED] * bool(data.simulated.any()))


def _score_table(scores: pd.DataFrame, metrics: Mapping[str, str], caption: str) -> Table:
    data = scores[scores.metric.isin(metrics)]
    values = data.set_index(["subject", "system", "metric"]).value.to_dict()

    def cell(subject: str, system: str, metric: str) -> str:
        if (value := values.get((subject, system, metric))) is None:
            return MISSING
        return (
            "missing"
            if pd.isna(value)
            else number(value, ".1f" if metric == "perplexity" else ".3f")
        )

    groups = [
        [[subject, name, *(cell(subject, s, m) for m in metrics)] for s, name in SYSTEMS.items()]
        for subject in data.subject.unique()
    ]
    notes = [SIMULATED] * bool(data.simulated.any())
    for implementation, own in data.groupby("implementation", sort=False):
        names = dict.fromkeys(metrics[metric].split(",")[0] for metric in own.metric)
        notes.append(f"{', '.join(names)}: {implementation}.")
    for subject, own in data.groupby("subject", sort=False):
        count, mean = own.images.max(), own.references.max()
        notes.append(f"{subject}: {count:,} test images; references an image: {mean:.3g}.")
    return Table(caption, ["Subject", "System", *metrics.values()], groups, data, 2, notes)
