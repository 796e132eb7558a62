"""The settings that say which feature sets are fitted together, and set against each other."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from lexicortex.errors import suggest
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.settings.feature_sets import PLAIN_CONTROLS, FeatureSets
from lexicortex.settings.fields import Name, OneOrMore
from lexicortex.settings.fitting import Banded
from lexicortex.statistics.pairs import KINDS
from lexicortex.statistics.partition import PARTITION_FITS, Partition, of_groups, of_model, subsets

LONGEST_NAME = 200
"""Of a joint fit, in bytes, since it becomes a folder's."""


def band_name(features: FeatureLabels) -> str:
    """What the config calls a feature set, as in ``gpt2/hs``."""
    is_plain = features.is_baseline or features.representation in ("own", "control", "joint")
    return features.model if is_plain else "/".join(features[:2])


class Comparisons(FeatureSets):
    """A group is one feature set or several, each named by itself or by a joint fit that has it."""

    banded: Banded = Banded()
    contrasts: dict[Name, Annotated[list[OneOrMore[str]], Field(min_length=2, max_length=2)]] = {}
    partitions: dict[Name, Annotated[list[OneOrMore[str]], Field(min_length=2, max_length=3)]] = {}

    @model_validator(mode="after")
    def _check_comparisons(self) -> Self:
        for name, pair in self.contrasts.items():
            first, second = map(self.group_fit, pair)
            if name in KINDS or first == second:
                raise ValueError(
                    f"contrasts.{name}: give it two sides that differ, and a name other than "
                    f"{', '.join(KINDS)}."
                )
            lacking = [own.model for own in (first, second) if own in PLAIN_CONTROLS.values()]
            self.controls = list(dict.fromkeys([*self.controls, *lacking]))
        for name in self.partitions.keys() & {*self.banded.partition}:
            raise ValueError(f"partitions.{name}: banded.partition has that name too. Rename it.")
        self.check_names([*self.banded.joint])
        return self

    @property
    def banded_sets(self) -> dict[FeatureLabels, list[FeatureLabels]]:
        """The feature sets that are the bands of each fit with banded ridge, by its labels."""
        groups = [[name] for name in self.banded.joint]
        groups += [side for pair in self.contrasts.values() for side in pair if side[1:]]
        groups += [_merged(some) for own in self.partitions.values() for some in subsets(own)]
        sets = {self.group_fit(names): self._bands(names) for names in groups}
        for model in self.banded.partition:
            ie, hs, rate = self._bands([f"{model}/ie", f"{model}/hs", "word_rate"])
            sets[rate] = [rate]
            for kind, bands in zip(PARTITION_FITS, ([ie], [hs], [ie, hs]), strict=True):
                sets[ie._replace(representation=kind)] = [*bands, rate]
        return sets

    @property
    def all_partitions(self) -> list[Partition]:
        """Those of models' IE and HS, and then those of groups."""
        models = (self._named(f"{model}/ie").model for model in self.banded.partition)
        found = [of_model(model, PLAIN_CONTROLS["word_rate"]) for model in models]
        for name, groups in self.partitions.items():
            named = {band_name(self.group_fit(own)): own for own in groups}
            each = subsets([*named])
            fits = {some: self.group_fit(_merged([named[n] for n in some])) for some in each}
            found.append(of_groups(name, fits))
        return found

    def group_fit(self, names: Sequence[str]) -> FeatureLabels:
        """A feature set or a joint fit. Several names are fitted together."""
        if not names[1:]:
            return self._named(names[0], with_joint=True)
        each = (band_name(self._named(name, with_joint=True)).replace("/", "-") for name in names)
        if len((name := "+".join(each)).encode()) > LONGEST_NAME:
            raise ValueError(f"{name} is too long for a name. Name its groups under banded.joint.")
        return _joint(name, self._bands(names))

    def _named(self, name: str, *, with_joint: bool = False) -> FeatureLabels:
        sets = [*PLAIN_CONTROLS.values(), *self.feature_sets]
        for joint, names in self.banded.joint.items() if with_joint else ():
            sets.append(_joint(joint, [*map(self._named, names)]))
        known = {band_name(own): own for own in sets}
        if not (found := {key.lower(): own for key, own in known.items()}.get(name.lower())):
            raise ValueError(
                f"banded, contrasts or partitions: the study has no features {name!r}. "
                + suggest(name, known)
            )
        return found

    def _bands(self, names: Sequence[str]) -> list[FeatureLabels]:
        each = (self._named(name, with_joint=True) for name in names)
        bands = [
            self._named(name)
            for own in each
            for name in self.banded.joint.get(band_name(own), [band_name(own)])
        ]
        for band in bands:
            if self.is_sweep(band):
                raise ValueError(
                    f"banded: {band_name(band)} chooses among layers, and a band cannot. Give it "
                    "one layer, or set its combine to mean or stack."
                )
            if bands.count(band) > 1:
                raise ValueError(
                    f"{band_name(band)} is twice in {', '.join(names)}, which are fitted together. "
                    "Put it in one group only."
                )
        return bands


def _merged(groups: Sequence[Sequence[str]]) -> list[str]:
    return [name for own in groups for name in own]


def _joint(name: str, bands: Sequence[FeatureLabels]) -> FeatureLabels:
    roles = {band.role for band in bands}
    return FeatureLabels(name, "joint", is_baseline="baseline" in roles and "model" not in roles)
