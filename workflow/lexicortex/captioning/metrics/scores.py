"""The scores of a captioning study, in long form and for each image."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from lexicortex.captioning.data.image_sets import is_simulated
from lexicortex.captioning.data.stimuli import read_stimuli, references
from lexicortex.captioning.metrics.scorer import Score, Scorer
from lexicortex.storage.hdf5 import open_stored
from lexicortex.storage.tsv import read_tsv

TEXT = ("subject", "system", "image", "caption", "metric", "implementation")
PERPLEXITY = "the system's decoder, over words and end tokens"


def score_study(
    subjects: Mapping[str, Mapping[str, Path]], scorer: Scorer
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each subject, system and metric, and one for each subject, system and image."""
    rows, tables = [], []
    for subject, files in subjects.items():
        truth = references(read_stimuli(files["stimuli"]), "test")
        with open_stored(files["predictions"], "caption_predictions") as file:
            perplexity = dict(file["perplexity"].attrs)
        about = {"subject": subject, "simulated": is_simulated(files["responses"])}
        for system, said in read_caption_scores(files["captions"]).groupby("system", sort=False):
            own = [truth[image] for image in said.image]
            scores = scorer(list(said.caption), own)
            if system in perplexity:
                scores.append(Score("perplexity", perplexity[system], PERPLEXITY))
            mean_count = np.mean([len(captions) for captions in own])
            rows += [
                {
                    **about,
                    "system": system,
                    "metric": score.metric,
                    "value": score.value,
                    "implementation": score.implementation,
                    "images": len(own),
                    "references": 1 if score.metric.endswith("_first") else mean_count,
                }
                for score in scores
            ]
            each = {score.metric: score.each for score in scores if score.each is not None}
            tables.append(said.assign(**about, **each)[[*about, *said, *each]])
    return pd.DataFrame(rows), pd.concat(tables)


def read_caption_scores(path: str | Path) -> pd.DataFrame:
    """``scores.tsv``, ``image_scores.tsv`` or a subject's captions."""
    return read_tsv(path, TEXT)
