"""Which fits Figures 3 and 4 show: those that the config names, or else the paper's."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from lexicortex.labels import PARTITION_FITS
from lexicortex.settings import Study

PAPER_BEST = ("roberta-large", "roberta-base")
PAPER_PAIR = ["roberta-base", "gpt2"]


class Cell(NamedTuple):
    subject: str
    model: str
    representation: str


@dataclass(frozen=True)
class MapChoice:
    """The rows of each figure, and the feature sets of the tables by region.

    ``difference`` alternates IE and HS, and ``partition`` has four cells for each model. Either
    may be empty.
    """

    mapping: str
    figure3: list[Cell]
    figure4: list[Cell]
    difference: list[Cell]
    partition: list[Cell]
    region_columns: list[tuple[str, str]]

    @classmethod
    def of(cls, study: Study) -> Self:
        maps, subjects = study.maps, study.dataset.subjects
        names = [*(model.name for model in study.models), *study.features] or list(study.controls)
        model = maps.model or next(name for name in (*PAPER_BEST, *names) if name in names)
        compare = maps.compare or (PAPER_PAIR if set(PAPER_PAIR) <= set(names) else names[:2])
        kinds = [kind for name, kind in study.feature_sets if name == model]
        kind = next(kind for kind in (maps.representation, "hs", *kinds) if kind in kinds)
        subject = maps.subject or subjects[-1]
        figure4 = [cell for name in compare for cell in model_cells(study, subject, name)]
        difference = [
            Cell(subject, name, side)
            for name in compare
            if {(name, "ie"), (name, "hs")} <= set(study.feature_sets)
            for side in ("ie", "hs")
        ]
        partition = [
            Cell(subject, *labels)
            for name in study.banded.partition
            for labels in (("word_rate", "control"), *((name, kind) for kind in PARTITION_FITS))
        ]
        figure3 = [Cell(subject, model, kind) for subject in subjects]
        others = [
            features for features in study.feature_sets if features[0] in (model, *study.controls)
        ]
        columns = list(dict.fromkeys([(model, kind), *others]))
        return cls(
            maps.mapping or study.mappings[0], figure3, figure4, difference, partition, columns
        )


def model_cells(study: Study, subject: str, model: str) -> list[Cell]:
    """Each representation of one model."""
    return [Cell(subject, name, kind) for name, kind in study.feature_sets if name == model]
