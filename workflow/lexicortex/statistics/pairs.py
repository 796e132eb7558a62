"""Two fits whose scores are to be taken from each other."""

from typing import NamedTuple

from lexicortex.features.feature_set import FeatureLabels

KINDS = ("chance", "control", "representation", "mapping", "partition")
"""The contrasts that every study tests."""


class Contrast(NamedTuple):
    """``first`` less ``second``, each a feature set and a mapping. The config may have named it."""

    name: str
    first: tuple[FeatureLabels, str]
    second: tuple[FeatureLabels, str]
    is_named: bool = True
