"""The parts of the variance that groups of feature sets explain, each alone or in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from operator import add, sub
from typing import Any, NamedTuple

from lexicortex.features.feature_set import FeatureLabels

PARTITION_FITS = ("ie_rate", "hs_rate", "ie_hs_rate")
"""The joint fits that partition a model's variance. Each has word rate as a band."""


class Part(NamedTuple):
    """The R² of the fits in ``added``, less that of those in ``taken``."""

    name: str
    label: str
    added: Sequence[FeatureLabels]
    taken: Sequence[FeatureLabels] = ()

    def of(self, r2: Callable[[FeatureLabels], Any]) -> Any:
        return reduce(sub, map(r2, self.taken), reduce(add, map(r2, self.added)))


class Partition(NamedTuple):
    """Its parts sum to the R² of all its groups together."""

    name: str
    parts: Sequence[Part]

    @property
    def fits(self) -> list[FeatureLabels]:
        return [*dict.fromkeys(fit for own in self.parts for fit in (*own.added, *own.taken))]


def subsets[T](items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """All but the empty one, the smallest first."""
    return (own for size in range(len(items)) for own in combinations(items, size + 1))


def of_groups(name: str, fits: Mapping[tuple[str, ...], FeatureLabels]) -> Partition:
    """``fits`` has the joint fit of each of the `subsets` of the groups.

    What just the groups in S explain is Σ (−1)^(|T| + 1) R²(T and those outside S), over T ⊆ S.
    """
    groups, parts = max(fits, key=len), []
    for chosen in subsets(groups):
        terms: tuple[list[FeatureLabels], ...] = [], []
        for some in ((), *subsets(chosen)):
            if together := tuple(own for own in groups if own in some or own not in chosen):
                terms[1 - len(some) % 2].append(fits[together])
        if len(chosen) == 1:
            names = f"unique_{chosen[0]}", f"{chosen[0]} alone"
        elif chosen == groups:
            names = "shared", "either" if len(groups) == 2 else "any of the three"
        else:
            names = f"shared_{'_'.join(chosen)}", " or ".join(chosen)
        parts.append(Part(*names, *terms))
    return Partition(name, parts)


def of_model(model: str, rate: FeatureLabels) -> Partition:
    """Word rate's part, and those of a model's IE and HS beyond it."""
    ie, hs, both = (FeatureLabels(model, kind) for kind in PARTITION_FITS)
    parts = [
        Part("word_rate", "word rate", [rate]),
        Part("unique_ie", "IE alone", [both], [hs]),
        Part("unique_hs", "HS alone", [both], [ie]),
        Part("shared", "IE or HS", [ie, hs], [both, rate]),
    ]
    return Partition(model, parts)
