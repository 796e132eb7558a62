"""The settings that say which feature sets a study has, and which of them are fitted together."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from lexicortex.errors import suggest
from lexicortex.features.feature_set import FeatureLabels, ModelControl
from lexicortex.features.in_context import StatesInContext
from lexicortex.features.recipe import Recipe
from lexicortex.features.registry import CONTROLS, REPRESENTATIONS
from lexicortex.settings.features import InContext, LanguageModel, RepresentationName
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    OneOrMore,
    PathText,
    Section,
    check_distinct,
    one_of,
)
from lexicortex.settings.fitting import Banded
from lexicortex.statistics.pairs import KINDS
from lexicortex.statistics.partition import PARTITION_FITS

Control = Annotated[str, AfterValidator(one_of(CONTROLS))]
Representation = Annotated[str, AfterValidator(one_of(REPRESENTATIONS))]
PLAIN_CONTROLS = {
    name: FeatureLabels(name, "control", name)
    for name, own in CONTROLS.items()
    if not issubclass(own, ModelControl)
}


def band_name(features: FeatureLabels) -> str:
    """What the config calls a feature set, as in ``gpt2/hs``."""
    is_plain = features.representation in ("own", "control", "joint")
    return features.model if is_plain else "/".join(features[:2])


class FeatureSets(Section):
    models: AnyNumberOf[LanguageModel]
    features: dict[Name, PathText] = {}
    features_from: PathText | None = None
    representations: AnyNumberOf[Choice[Representation]] = ["ie", "hs"]
    in_context: dict[RepresentationName, InContext] = {}
    controls: AnyNumberOf[Choice[Control]] = ["random", "word_rate"]
    lowercase: bool = True
    banded: Banded = Banded()
    contrasts: dict[Name, Annotated[list[OneOrMore[str]], Field(min_length=2, max_length=2)]] = {}
    seed: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def _check_feature_sets(self) -> Self:
        for name, pair in self.contrasts.items():
            first, second = map(self.contrast_side, pair)
            if name in KINDS or first == second:
                raise ValueError(
                    f"contrasts.{name}: give it two sides that differ, and a name other than "
                    f"{', '.join(KINDS)}."
                )
            lacking = [own.model for own in (first, second) if own in PLAIN_CONTROLS.values()]
            self.controls = list(dict.fromkeys([*self.controls, *lacking]))
        if not self.feature_sets:
            raise ValueError("models: with no models and no controls, there is nothing to fit.")
        names = [model.name for model in self.models]
        for name, own in self.in_context.items():
            for model in set(own.models) - set(names):
                raise ValueError(
                    f"in_context.{name}: no model is {model!r}. {suggest(model, names)}"
                )
        if unused := [name for name in names if not self.kinds_of(name)]:
            raise ValueError(f"models: {unused[0]} is in no representations and no in_context.")
        try:
            controls = {"random", "word_rate", *self.controls}
            check_distinct(
                [*names, *self._model_controls, *self.features, *self.banded.joint, *controls]
            )
        except ValueError:
            raise ValueError(
                "models: two models or features have the same name, or one has a control's name. "
                "Name each yourself, as in {id: org/model, name: my-name}."
            ) from None
        return self

    @property
    def feature_sets(self) -> list[FeatureLabels]:
        """In the order of the tables."""
        return [
            *(FeatureLabels(m.name, kind) for m in self.models for kind in self.kinds_of(m.name)),
            *(FeatureLabels(name, "own") for name in self.features),
            *(
                FeatureLabels(name, kind, control, model.name)
                for name, (model, control) in self._model_controls.items()
                for kind in self.kinds_of(name)
            ),
            *(PLAIN_CONTROLS[name] for name in self.controls if name in PLAIN_CONTROLS),
        ]

    @property
    def banded_sets(self) -> dict[FeatureLabels, list[FeatureLabels]]:
        """The feature sets that are the bands of each joint fit, by its labels."""
        joint = self.banded.joint.items()
        sets = {FeatureLabels(name, "joint"): [*map(self._band, own)] for name, own in joint}
        for side in (side for pair in self.contrasts.values() for side in pair if side[1:]):
            sets[self.contrast_side(side)] = [*map(self._band, side)]
        for model in self.banded.partition:
            ie, hs, rate = map(self._band, (f"{model}/ie", f"{model}/hs", "word_rate"))
            sets[rate] = [rate]
            for kind, bands in zip(PARTITION_FITS, ([ie], [hs], [ie, hs]), strict=True):
                sets[ie._replace(representation=kind)] = [*bands, rate]
        return sets

    def contrast_side(self, names: Sequence[str]) -> FeatureLabels:
        """A feature set or a joint fit. Several names are fitted together."""
        if names[1:]:
            bands = (band_name(self._band(name)).replace("/", "-") for name in names)
            return FeatureLabels("+".join(bands), "joint")
        joint = [FeatureLabels(name, "joint") for name in self.banded.joint]
        return self._named("contrasts", names[0], joint)

    def _named(self, key: str, name: str, others: Sequence[FeatureLabels] = ()) -> FeatureLabels:
        known = {
            band_name(own): own for own in (*PLAIN_CONTROLS.values(), *self.feature_sets, *others)
        }
        if not (found := {key.lower(): own for key, own in known.items()}.get(name.lower())):
            raise ValueError(f"{key}: the study has no features {name!r}. {suggest(name, known)}")
        return found

    def _band(self, name: str) -> FeatureLabels:
        band = self._named("banded", name)
        if self.is_sweep(band):
            raise ValueError(
                f"banded: {name} chooses among layers, and a band cannot. Give it one layer, or "
                "set its combine to mean or stack."
            )
        return band

    def is_sweep(self, features: FeatureLabels) -> bool:
        own = self.in_context.get(features.representation)
        return own is not None and own.is_sweep

    @property
    def _model_controls(self) -> dict[str, tuple[LanguageModel, str]]:
        used = [control for control in self.controls if control not in PLAIN_CONTROLS]
        return {f"{m.name}-{control}": (m, control) for m in self.models for control in used}

    @property
    def networks(self) -> dict[str, LanguageModel]:
        """Each model that features are extracted from, with those whose weights are random."""
        controls = self._model_controls.items()
        untrained = {name: m for name, (m, own) in controls if CONTROLS[own].random_weights}
        return {model.name: model for model in self.models} | untrained

    def kinds_of(self, name: str) -> list[str]:
        """The representations of a model, or of one of its controls."""
        model = self._model_controls[name][0].name if name in self._model_controls else name
        own = [kind for kind, own in self.in_context.items() if model in (own.models or [model])]
        return [*self.representations, *own]

    def recipe(self, name: str, kind: str) -> Recipe:
        """What the features of one of `networks` depend on."""
        if own := self.in_context.get(kind):
            representation = StatesInContext(**own.model_dump(exclude={"models", "combine"}))
        else:
            representation = REPRESENTATIONS[kind]()
        seed = self.seed if name in self._model_controls else None
        is_run = representation.needs_network or seed is not None
        dtype = self.networks[name].dtype if is_run else "float32"
        return Recipe(representation, dtype, seed, self.lowercase)
