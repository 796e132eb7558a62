"""The settings that say which feature sets a study has, and which of them are fitted together."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from lexicortex.errors import suggest
from lexicortex.labels import MODEL_CONTROLS, PARTITION_FITS
from lexicortex.settings.features import InContext, LanguageModel, RepresentationName
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    PathText,
    Section,
    check_distinct,
)
from lexicortex.settings.fitting import Banded

Control = Literal["random", "word_rate", "timing", "position", "untrained", "shifted"]


class FeatureSets(Section):
    models: AnyNumberOf[LanguageModel]
    features: dict[Name, PathText] = {}
    features_from: PathText | None = None
    representations: AnyNumberOf[Choice[Literal["ie", "hs"]]] = ["ie", "hs"]
    in_context: dict[RepresentationName, InContext] = {}
    controls: AnyNumberOf[Choice[Control]] = ["random", "word_rate"]
    lowercase: bool = True
    banded: Banded = Banded()
    seed: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def _check_feature_sets(self) -> Self:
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
    def feature_sets(self) -> list[tuple[str, str]]:
        """Each feature set's model and representation, in the order of the tables."""
        return [
            *((model.name, kind) for model in self.models for kind in self.kinds_of(model.name)),
            *((name, "own") for name in self.features),
            *((name, kind) for name in self._model_controls for kind in self.kinds_of(name)),
            *((name, "control") for name in self.controls if name not in MODEL_CONTROLS),
        ]

    @property
    def banded_sets(self) -> dict[tuple[str, str], list[tuple[str, str]]]:
        """The feature sets that are the bands of each fit with banded ridge, by its labels."""
        sets = {(name, "joint"): [*map(self._band, own)] for name, own in self.banded.joint.items()}
        for model in self.banded.partition:
            ie, hs, rate = map(self._band, (f"{model}/ie", f"{model}/hs", "word_rate"))
            sets[rate] = [rate]
            for kind, bands in zip(PARTITION_FITS, ([ie], [hs], [ie, hs]), strict=True):
                sets[model, kind] = [*bands, rate]
        return sets

    def _band(self, name: str) -> tuple[str, str]:
        plain = [(c, "control") for c in get_args(Control) if c not in MODEL_CONTROLS]
        known = {
            model if kind in ("own", "control") else f"{model}/{kind}": (model, kind)
            for model, kind in (*plain, *self.feature_sets)
        }
        if not (band := {key.lower(): own for key, own in known.items()}.get(name.lower())):
            raise ValueError(f"banded: the study has no features {name!r}. {suggest(name, known)}")
        if band[1] in self.in_context and self.in_context[band[1]].is_sweep:
            raise ValueError(
                f"banded: {name} chooses among layers, and a band cannot. Give it one layer, or "
                "set its combine to mean or stack."
            )
        return band

    @property
    def _model_controls(self) -> dict[str, tuple[LanguageModel, str]]:
        used = [control for control in self.controls if control in MODEL_CONTROLS]
        return {f"{m.name}-{control}": (m, control) for m in self.models for control in used}

    def base_of(self, name: str) -> tuple[str, str | None]:
        """The model that a name belongs to, and which of its controls it is, if any."""
        model, control = self._model_controls.get(name, (None, None))
        return model.name if model else name, control

    @property
    def networks(self) -> dict[str, LanguageModel]:
        """Each model that features are extracted from, with the untrained ones."""
        controls = self._model_controls.items()
        untrained = {name: model for name, (model, control) in controls if control == "untrained"}
        return {model.name: model for model in self.models} | untrained

    def kinds_of(self, name: str) -> list[str]:
        """The representations of a model, or of one of its controls."""
        model, named = self.base_of(name)[0], self.in_context.items()
        own = [kind for kind, settings in named if model in (settings.models or [model])]
        return [*self.representations, *own]

    def recipe(self, name: str, kind: str) -> dict[str, Any]:
        """The fields of `lexicortex.features.recipe.Recipe`."""
        untrained = self.base_of(name)[1] == "untrained"
        return {
            "representation": kind,
            "dtype": self.networks[name].dtype if kind != "ie" or untrained else "float32",
            "in_context": self.in_context[kind].extraction if kind in self.in_context else None,
            "untrained": self.seed if untrained else None,
        }
