"""Fit files: the scores, splits and learned settings of one cell of a study."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexicortex.evaluation.fitting import Arrays, Predictor, Task
from lexicortex.evaluation.protocols import PROTOCOLS, Design
from lexicortex.evaluation.responses import Responses
from lexicortex.features.loading import load_feature_set
from lexicortex.storage import create_stored, open_stored

LABELS = ("subject", "model", "representation", "mapping", "direction", "protocol", "voxels")


@dataclass(frozen=True)
class Fit:
    """A fit file's labels, and its arrays for each split."""

    labels: dict[str, str]
    simulated: bool
    splits: list[Arrays]


def run_fit(
    path: str | Path,
    responses_file: str | Path,
    labels: Mapping[str, str],
    make_mapping: Callable[[], Predictor],
    *,
    features: Mapping[str, Any],
    design: Mapping[str, Any],
    standardize: bool,
    ev_threshold: float | None = None,
) -> None:
    """Fit every split of the labels' protocol in their direction, and save it with its rows.

    ``features`` is a recipe for `load_feature_set`, and ``design`` holds the fields of `Design`.
    """
    responses = Responses(responses_file)
    task = Task(responses, load_feature_set(features, responses.lengths), make_mapping, standardize)
    splits = PROTOCOLS[labels["protocol"]](responses.lengths, Design(**design))
    with create_stored(path, "fit") as file:
        file.attrs.update({key: labels[key] for key in LABELS}, simulated=responses.simulated)
        for number, split in enumerate(splits):
            encoding = labels["direction"] == "encoding"
            group = file.create_group(f"split{number}")
            group.update(task.encode(split) if encoding else task.decode(split, ev_threshold))
            group.attrs["stories"], group.attrs["parts"] = zip(*split.runs, strict=True)
            train = split.train.index
            group.update(runs=split.train.runs, train=train, test=split.test.index)
            for fold, (fitted, validated) in enumerate(split.folds):
                group[f"fold{fold}_train"] = train[fitted]
                group[f"fold{fold}_validation"] = train[validated]


def read_fit(path: str | Path) -> Fit:
    with open_stored(path, "fit") as file:
        splits = [{name: array[()] for name, array in group.items()} for group in file.values()]
        return Fit({key: file.attrs[key] for key in LABELS}, bool(file.attrs["simulated"]), splits)
