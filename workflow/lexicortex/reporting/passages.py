"""Examples of identification: what was heard, and what the decoder took it for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lexicortex.evaluation.fits import Fit
from lexicortex.evaluation.identification import ranks
from lexicortex.models.registry import MAPPINGS
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.table import SIMULATED, Table

COLUMNS = ["subject", "example", "rank", "candidates", "heard", "chosen", "simulated"]


def passage_table(
    fits: Sequence[Fit], bins: Mapping[str, tuple[str, Sequence[Sequence[str]]]], length: int
) -> Table:
    """Each subject's best, middle and worst segment, from one decoder.

    ``bins`` holds each subject's test story and the words of its TRs, and ``length`` is in TRs.
    """
    records: list[tuple[Any, ...]] = []
    groups: list[list[list[Any]]] = []
    labels = fits[0].labels
    for fit in fits:
        subject = fit.labels["subject"]
        segments = sorted(_segments(fit, *bins[subject], length), key=lambda own: own[0])
        places = {"Best": 0, "Middle": len(segments) // 2, "Worst": -1} if segments else {}
        examples = [(subject, name, *segments[i], fit.simulated) for name, i in places.items()]
        records += examples
        groups.append(
            [
                [subject, name, f"{rank:g} of {n}", heard, "The same" if rank == 1 else chosen]
                for _, name, rank, n, heard, chosen, _ in examples
            ]
        )
    caption = (
        f"Held-out segments, and the one that each was taken for. The decoder gives "
        f"{feature_name(labels['model'], labels['representation'])} from all voxels with "
        f"{MAPPINGS[labels['mapping']].label}, {PROTOCOLS[labels['protocol']].describe()}."
    )
    return Table(
        f"{SIMULATED} {caption}" if fits[0].simulated else caption,
        ["Subject", "Example", "Rank", "Heard", "Chosen"],
        groups,
        pd.DataFrame(records, columns=COLUMNS),
        n_labels=5,
    )


def _segments(
    fit: Fit, story: str, bins: Sequence[Sequence[str]], length: int
) -> Iterator[tuple[Any, ...]]:
    splits = (own for own, tested in zip(fit.splits, fit.stories, strict=True) if tested == story)
    for split in (split for split in splits if "similarity" in split):
        similarity, runs, first = split["similarity"], split["runs"], split["test"][0]
        starts = first - np.argmax(runs == runs[first]) + length * np.arange(len(similarity))
        texts = [" ".join(w for own in bins[at : at + length] for w in own) for at in starts]
        for heard, rank, chosen in zip(texts, ranks(similarity), similarity.argmax(1), strict=True):
            yield rank, len(texts), heard, texts[chosen]
