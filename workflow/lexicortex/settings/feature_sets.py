"""The settings that say which feature sets a study has."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from lexicortex.errors import suggest
from lexicortex.features.extracted import Extracted
from lexicortex.features.feature_set import FeatureLabels, FeatureSet, ModelControl
from lexicortex.features.in_context import StatesInContext
from lexicortex.features.measure import Measure, Measured
from lexicortex.features.own import OwnFeatures
from lexicortex.features.recipe import Recipe
from lexicortex.features.registry import BASELINES, CONTROLS, REPRESENTATIONS
from lexicortex.features.tabled import SUFFIXES, TabledFeatures
from lexicortex.features.vectors import WordVectors
from lexicortex.settings.features import (
    Audio,
    InContext,
    LanguageModel,
    OfLayers,
    Representation,
    RepresentationName,
)
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    PathText,
    Section,
    check_distinct,
    one_of,
    with_fields,
)
from lexicortex.stimulus.word_file import WordFile

Control = Annotated[str, AfterValidator(one_of(CONTROLS))]
Baseline = Annotated[str, AfterValidator(one_of(BASELINES))]
PLAIN_CONTROLS = {
    name: FeatureLabels(name, "control", name)
    for name, own in CONTROLS.items()
    if not issubclass(own, ModelControl)
}


class FeatureSets(Section):
    models: AnyNumberOf[LanguageModel]
    features: dict[Name, PathText] = {}
    vectors: dict[Name, PathText] = {}
    features_from: PathText | None = None
    representations: AnyNumberOf[Representation] = ["ie", "hs"]
    in_context: dict[RepresentationName, InContext] = {}
    audio: Audio = Audio()
    baselines: AnyNumberOf[Choice[Baseline]] = []
    controls: AnyNumberOf[Choice[Control]] = ["random", "word_rate"]
    lowercase: bool = True
    seed: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def _give_each_model_its_representations(self) -> Self:
        names = [model.name for model in self.models]
        for name, own in self.in_context.items():
            for wrong in set(own.models) - set(names):
                raise ValueError(
                    f"in_context.{name}: no model is {wrong!r}. {suggest(wrong, names)}"
                )
        if self.is_mixed:
            return self
        for model in self.models:
            if not (kinds := self.kinds_of(model.name)):
                raise ValueError(
                    f"models: {model.name} is in no representations and no in_context."
                )
            if len(kinds) > len({*kinds}):
                raise ValueError(f"in_context: {model.name} has two representations of one name.")
            if self.hears(model.name) and kinds[1:]:
                raise ValueError(f"models: {model.name} cannot both hear audio and read text.")
            if model.layers and not self.hears(model.name):
                raise ValueError(
                    f"models: {model.name} has layers, which are for the representation audio. "
                    "Name a language model's under in_context."
                )
        if self.audio != Audio() and not any(map(self.hears, names)):
            raise ValueError("audio has no effect. Add audio to representations.")
        return self

    @property
    def is_mixed(self) -> bool:
        """Whether only the models' own files can tell which of them get audio, and which text."""
        kinds = [REPRESENTATIONS[kind].needs_audio for kind in self.representations]
        is_open = any(model.representations is None for model in self.models)
        return is_open and any(kinds) and bool(self.in_context or not all(kinds))

    @property
    def feature_sets(self) -> list[FeatureLabels]:
        """In the order of the tables."""
        return [
            *(FeatureLabels(m.name, kind) for m in self.models for kind in self.kinds_of(m.name)),
            *(FeatureLabels(name, "own") for name in (*self.features, *self.vectors)),
            *(FeatureLabels(name, "baseline", is_baseline=True) for name in self.baselines),
            *(
                FeatureLabels(name, kind, control, model.name)
                for name, (model, control) in self._model_controls.items()
                for kind in self.kinds_of(name)
            ),
            *(PLAIN_CONTROLS[name] for name in self.controls if name in PLAIN_CONTROLS),
        ]

    def check_names(self, others: Sequence[str]) -> None:
        if not self.feature_sets:
            raise ValueError("models: with no models and no controls, there is nothing to fit.")
        names = [*(model.name for model in self.models), *self._model_controls, *self.baselines]
        controls = {"random", "word_rate", *self.controls}
        try:
            check_distinct([*names, *self.features, *self.vectors, *others, *controls])
        except ValueError:
            raise ValueError(
                "models: two models or features have the same name, or one has a control's name "
                "or a baseline's. Name each yourself, as in {id: org/model, name: my-name}."
            ) from None

    def layering(self, name: str, kind: str) -> OfLayers | None:
        """The settings of a model's representation, if it is one of layers."""
        if kind in self.in_context or not REPRESENTATIONS[kind].needs_audio:
            return self.in_context.get(kind)
        return self.audio.model_copy(
            update={"layers": self._model(name).layers or self.audio.layers}
        )

    def is_sweep(self, features: FeatureLabels) -> bool:
        name, kind = features.control_of or features.model, features.representation
        own = name in self.networks and self.layering(name, kind)
        return bool(own and own.is_sweep)

    def hears(self, name: str) -> bool:
        """Whether a model, or one of its controls, is given audio in place of words."""
        return any(REPRESENTATIONS[kind].needs_audio for kind in self._plain_kinds(name))

    @property
    def readers(self) -> list[str]:
        """The models that are given words."""
        return [model.name for model in self.models if not self.hears(model.name)]

    @property
    def needs_audio(self) -> bool:
        heard = (BASELINES[name].needs_audio for name in self.baselines)
        return any(heard) or len(self.readers) < len(self.models)

    @property
    def tables(self) -> list[str]:
        """Those of a user's own ``features`` that are tables. The others are arrays."""
        return [name for name, path in self.features.items() if path.lower().endswith(SUFFIXES)]

    def measures(
        self,
        words: Mapping[str, WordFile],
        audio: Mapping[str, Path],
        files: Mapping[str, Mapping[str, Path]],
        language: str,
    ) -> dict[str, Measure]:
        """Each feature set that needs no network, by name. ``files`` has those of `tables`."""
        given: dict[str, Any] = {"words": words, "audio": audio, "language": language}
        return {
            **{name: with_fields(BASELINES[name], **given) for name in self.baselines},
            **{name: TabledFeatures(files[name], words) for name in self.tables},
            **{n: WordVectors(Path(own), words, self.lowercase) for n, own in self.vectors.items()},
        }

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
        model, reads = self._model(name).name, self.is_mixed or not self.hears(name)
        own = [k for k, own in self.in_context.items() if model in (own.models or [model] * reads)]
        return [*self._plain_kinds(name), *own]

    def recipe(self, name: str, kind: str) -> Recipe:
        """What the features of one of `networks` depend on."""
        own = self.layering(name, kind)
        taken = StatesInContext if kind in self.in_context else REPRESENTATIONS[kind]
        representation = with_fields(taken, **own.model_dump() if own else {})
        seed = self.seed if name in self._model_controls else None
        is_run = representation.needs_network or seed is not None
        dtype = self.networks[name].dtype if is_run else "float32"
        return Recipe(representation, dtype, seed, self.lowercase)

    def network_of(self, labels: FeatureLabels) -> str | None:
        """The one of `networks` that a feature set is taken from, if any."""
        return labels.model if labels.model in self.networks else labels.control_of or None

    def feature_set(
        self,
        labels: FeatureLabels,
        words: Mapping[str, WordFile],
        file: Path,
        arrays: Mapping[str, Path],
    ) -> FeatureSet:
        """``file`` has what was measured or extracted for it, and ``arrays`` a user's own."""
        name, source = labels.model, None
        if name in (*self.baselines, *self.tables, *self.vectors):
            return Measured(file)
        if name in self.features:
            return OwnFeatures(arrays)
        if self.network_of(labels):
            own = self.layering(name, labels.representation)
            source = Extracted(file, own.combine) if own else Extracted(file)
            if not labels.control:
                return source
        return with_fields(CONTROLS[labels.control], seed=self.seed, words=words, source=source)

    def config_of(self, labels: FeatureLabels) -> dict[str, Any]:
        """A config that has this feature set, and nothing that it does not depend on."""
        name, kind = labels[:2]
        config: dict[str, Any] = {"models": [], "lowercase": self.lowercase}
        config |= {"controls": [labels.control] * bool(labels.control)}
        config |= {
            "seed": self.seed * bool(labels.control),
            "baselines": [name] * labels.is_baseline,
        }
        for key, paths in {"features": self.features, "vectors": self.vectors}.items():
            config[key] = {name: paths[name]} if name in paths else {}
        if self.network_of(labels):
            model, in_context = self._model(name).model_dump(), self.in_context.get(kind)
            config["models"] = [model | {"representations": [] if in_context else [kind]}]
            if in_context:
                config["in_context"] = {kind: in_context.model_dump(exclude={"models"})}
            elif self.hears(name):
                config["audio"] = self.audio.model_dump()
        return config

    def _model(self, name: str) -> LanguageModel:
        named = (model for model in self.models if model.name == name)
        return next(named, None) or self._model_controls[name][0]

    def _plain_kinds(self, name: str) -> list[str]:
        own = self._model(name).representations
        return self.representations if own is None else own
