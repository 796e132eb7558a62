"""What the baselines and a user's own features were taken from, and the words that they lack."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from lexicortex.features.measure import N_EXAMPLES
from lexicortex.reporting.table import MISSING, Table
from lexicortex.storage.tsv import read_tsv


def coverage_table(counts: Mapping[str, Path]) -> Table:
    """``counts`` has each feature set's list of stories. The data keep a row for each story."""
    each = {name: read_tsv(path, ["story", "source", "examples"]) for name, path in counts.items()}
    data = pd.concat(each, names=["features"]).reset_index("features")
    rows = []
    for name, own in each.items():
        n_words, lacking, sources = own.words.sum(), own.not_found.sum(), own.source.unique()
        examples = dict.fromkeys(" ".join(own.examples.dropna()).split())
        rows.append(
            [
                name,
                "; ".join(sources[:2]) + "; ..." * (len(sources) > 2),
                ", ".join([*examples][:N_EXAMPLES]),
                f"{lacking:,} of {n_words:,} ({lacking / n_words:.1%})" if n_words else MISSING,
            ]
        )
    caption = "Where the features without a network come from, and the words that were not found."
    return Table(caption, ["Features", "From", "Not found", "Words"], [rows], data, n_labels=3)
