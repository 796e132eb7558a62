"""Which fits are shown: those that a user names, or else the paper's."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

from lexicortex.errors import InputError, suggest
from lexicortex.evaluation.fits import FitLabels
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.models.registry import JOINT, MAPPINGS
from lexicortex.settings import StudySettings

PAPER_BEST = ("roberta-large", "roberta-base")
PAPER_PAIR = ["roberta-base", "gpt2"]
MOST_DRAWN, DRAWN_OF_MANY = 12, 4


def drawn_subjects(study: StudySettings) -> list[str]:
    """Those who get panels of their own: all of a small group, and the first of a large one."""
    subjects = study.dataset.subjects
    return subjects if len(subjects) <= MOST_DRAWN else subjects[:DRAWN_OF_MANY]


class ScoreTable(NamedTuple):
    title: str
    mapping: str
    direction: str
    protocol: str


def table_names(study: StudySettings, protocol: str) -> dict[str, ScoreTable]:
    """One protocol's tables of scores. Those that the paper has go by its numbers."""
    tables = {}
    for mapping, direction in product(study.mappings, study.directions):
        name = f"{direction}_{mapping}"
        title = f"{direction.capitalize()} with {MAPPINGS[mapping].label}"
        if number := MAPPINGS[mapping].tables.get(direction):
            name, title = f"table{number}", f"Table {number}"
        tables[name + study.suffix(protocol)] = ScoreTable(title, mapping, direction, protocol)
    return dict(sorted(tables.items()))


@dataclass(frozen=True)
class MapChoice:
    """Figure 3 shows ``main`` in each subject, and the other maps show ``subject``.

    ``difference`` alternates IE and HS, and ``partition`` has the fits of every partition.
    Either may be empty.
    """

    mapping: str
    subject: str
    main: FeatureLabels
    figure4: list[FeatureLabels]
    difference: list[FeatureLabels]
    partition: list[FeatureLabels]
    region_columns: list[tuple[str, str]]

    @classmethod
    def of(cls, study: StudySettings) -> Self:
        maps, sets = study.maps, {own[:2]: own for own in study.feature_sets}
        names = [*dict.fromkeys(own.model for own in sets.values() if own.role == "model")]
        names = names or [model for model, _ in sets]
        model = maps.model or next(name for name in (*PAPER_BEST, *names) if name in names)
        compare = maps.compare or (PAPER_PAIR if set(PAPER_PAIR) <= set(names) else names[:2])
        kinds = [kind for name, kind in sets if name == model]
        kind = next(kind for kind in (maps.representation, "hs", *kinds) if kind in kinds)
        pairs = [[(name, "ie"), (name, "hs")] for name in compare]
        return cls(
            maps.mapping or study.mappings[0],
            maps.subject or study.dataset.subjects[-1],
            sets[model, kind],
            figure4=[own for name in compare for own in sets.values() if own.model == name],
            difference=[sets[own] for pair in pairs if {*pair} <= sets.keys() for own in pair],
            partition=[*dict.fromkeys(fit for own in study.all_partitions for fit in own.fits)],
            region_columns=[
                *dict.fromkeys(
                    [
                        (model, kind),
                        *(f for f in sets if f[0] in (model, *study.baselines, *study.controls)),
                    ]
                )
            ],
        )


def choose(key: str, name: str | None, choices: Collection[str]) -> str:
    """A name among the choices. It may be left out if there is only one."""
    if name in choices or (name is None and len(choices) == 1):
        return name or next(iter(choices))
    problem = f"has no {key} {name!r}" if name else f"has several of {key}, so name one"
    raise InputError(f"The study {problem}. {suggest(name or '', choices)}")


def find_cell(
    study: StudySettings,
    subject: str | None,
    model: str,
    representation: str | None,
    mapping: str | None,
    protocol: str | None,
) -> FitLabels:
    """The encoding fit that a user means, or else an error that offers the choices."""

    joint = list(study.banded_sets)
    sets = [*study.feature_sets, *joint]
    subject = choose("subject", subject, study.dataset.subjects)
    choose("direction", "encoding", study.directions)
    choose("model", model, {own.model for own in sets})
    kinds = {own.representation: own for own in sets if own.model == model}
    features = kinds[choose("representation", representation, kinds)]
    mappings = study.mappings * (features in study.feature_sets) + [JOINT] * (features in joint)
    mapping = choose("mapping", mapping or mappings[0], mappings)
    protocols = study.held_out if mapping == JOINT else study.protocols
    protocol = choose("protocol", protocol or study.strictest_protocol, protocols)
    return FitLabels(subject, features, mapping, protocol)
