"""The settings of a whole study. config/README.md describes each key."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from lexicortex.errors import suggest
from lexicortex.labels import MODEL_CONTROLS, PARTITION_FITS
from lexicortex.settings.dataset import Dataset
from lexicortex.settings.features import InContext, LanguageModel, RepresentationName
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    OneOrMore,
    PathText,
    Section,
    check_distinct,
    check_pattern,
)
from lexicortex.settings.fitting import Banded, HeldOut, Recurrent, Ridge, Statistics

DELAY_SECONDS = range(2, 9)
MAX_CELLS = 100_000
DEFAULT_WHISPER = "openai/whisper-small"
Control = Literal["random", "word_rate", "timing", "position", "untrained", "shifted"]
Protocol = Literal["repeat_split", "heldout_time", "heldout_story"]


class Transcription(Section):
    model: PathText | None = None
    revision: str | None = None
    language: str | None = None
    use: Choice[Literal["corrected", "whisper"]] = "corrected"


class Maps(Section):
    model: Name | None = None
    representation: Choice[str] | None = None
    compare: AnyNumberOf[Name] = []
    subject: Name | None = None
    mapping: Choice[Literal["ridge", "bilstm"]] | None = None
    colormap: str = "RdBu_r"

    @field_validator("colormap")
    @classmethod
    def _find_colormap(cls, name: str) -> str:
        if name != cls.model_fields["colormap"].default:
            from matplotlib import colormaps  # slow to import, and seldom needed here

            if name not in colormaps:
                raise ValueError(f"matplotlib has no {name!r}. {suggest(name, colormaps)}")
        return name


class Study(Section):
    name: Name
    mirror: PathText | None = None
    dataset: Dataset
    transcription: Transcription = Transcription()
    models: AnyNumberOf[LanguageModel]
    features: dict[Name, PathText] = {}
    features_from: PathText | None = None
    representations: AnyNumberOf[Choice[Literal["ie", "hs"]]] = ["ie", "hs"]
    in_context: dict[RepresentationName, InContext] = {}
    controls: AnyNumberOf[Choice[Control]] = ["random", "word_rate"]
    lowercase: bool = True
    mappings: OneOrMore[Choice[Literal["ridge", "bilstm"]]] = ["ridge"]
    directions: OneOrMore[Choice[Literal["encoding", "decoding"]]] = ["encoding", "decoding"]
    protocols: OneOrMore[Choice[Protocol]] = []
    ev_threshold: Annotated[float, Field(ge=0, lt=1)] = 0.1
    ridge: Ridge = Ridge()
    bilstm: Recurrent = Recurrent()
    heldout: HeldOut = HeldOut()
    banded: Banded = Banded()
    statistics: Statistics = Statistics()
    maps: Maps = Maps()
    seed: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def _choose_protocols(self) -> Self:
        several = all(len(self.dataset.stories_of(s)) > 1 for s in self.dataset.subjects)
        self.protocols = self.protocols or ["heldout_story" if several else "heldout_time"]
        if "heldout_story" in self.protocols and not several:
            raise ValueError(
                "protocols: heldout_story needs at least two dataset.stories for each subject. "
                "With one story, use heldout_time."
            )
        if "repeat_split" in self.protocols and "random" not in self.controls:
            raise ValueError(
                "controls: repeat_split tests on the stimulus that it trained on, so its scores "
                "mean nothing without the 'random' control. Add it."
            )
        return self

    @model_validator(mode="after")
    def _suit_the_delays_to_the_tr(self) -> Self:
        if "delays" not in self.ridge.model_fields_set:
            delays = {max(round(seconds / self.dataset.tr), 1) for seconds in DELAY_SECONDS}
            self.ridge = self.ridge.model_copy(update={"delays": sorted(delays)})
        return self

    @model_validator(mode="after")
    def _have_audio_to_transcribe(self) -> Self:
        dataset = self.dataset
        if (dataset.transcripts or self.transcription != Transcription()) and not dataset.audio:
            if dataset.source == "local" or dataset.simulation.text:
                raise ValueError("transcription and dataset.transcripts need dataset.audio.")
            if not self.whisper:
                raise ValueError("transcription: name a Whisper model as transcription.model.")
        return self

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
        for name, path in self.features.items():
            check_pattern(f"features.{name}", path, {"story": self.dataset.stories})
        return self

    @model_validator(mode="after")
    def _stay_plannable(self) -> Self:
        n_sets = len(self.feature_sets) * len(self.protocols) * len(self.directions)
        seeds = ("ridge" in self.mappings) + len(self.bilstm.seeds) * ("bilstm" in self.mappings)
        if (n_cells := seeds * n_sets * len(self.dataset.subjects)) > MAX_CELLS:
            raise ValueError(
                f"The study has {n_cells:,} combinations of subject, features, protocol, "
                f"direction, mapping and seed, and the limit is {MAX_CELLS:,}. Split it up."
            )
        return self

    @model_validator(mode="after")
    def _have_every_band(self) -> Self:
        if self.banded_sets and not (self.held_out and "encoding" in self.directions):
            raise ValueError("banded needs the direction encoding, and a held-out protocol.")
        return self

    @model_validator(mode="after")
    def _map_what_is_fitted(self) -> Self:
        maps, fitted = self.maps, [model for model, _ in self.feature_sets]
        wanted: dict[str, tuple[Sequence[str | None], Sequence[str]]] = {
            "model": ([maps.model], fitted),
            "compare": (maps.compare, fitted),
            "representation": ([maps.representation], [*self.representations, *self.in_context]),
            "subject": ([maps.subject], self.dataset.subjects),
            "mapping": ([maps.mapping], self.mappings),
        }
        for key, (names, choices) in wanted.items():
            for name in names:
                if name and name not in choices:
                    raise ValueError(
                        f"maps.{key}: the study has no {name!r}. {suggest(name, choices)}"
                    )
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

    @property
    def whisper(self) -> str | None:
        """The Whisper model, if the study transcribes anything."""
        return self.transcription.model or (DEFAULT_WHISPER if self.dataset.audio else None)

    def design(self, subject: str, protocol: str, mapping: str) -> dict[str, Any]:
        """The settings that one protocol's splits depend on."""
        settings: dict[str, Any] = {"test_story": self.dataset.test_story_of(subject)}
        if protocol != "repeat_split":
            settings["gap"] = self.gap
        if mapping == "bilstm":
            settings["validation"] = self.bilstm.validation
        elif protocol != "repeat_split":
            settings["folds"] = self.heldout.folds
        if protocol == "heldout_time":
            settings["blocks"] = self.heldout.blocks
        return settings

    def plan(self, subject: str) -> dict[str, Any]:
        """A subject's stories, and each protocol with each design that it is run under."""
        designs = [(p, self.design(subject, p, m)) for p in self.protocols for m in self.mappings]
        decodes = "ridge" in self.mappings and "decoding" in self.directions
        return {
            "stories": self.dataset.stories_of(subject),
            "designs": designs,
            "decoder_delays": len(self.ridge.delays) if decodes else 0,
        }

    def testing(self, protocol: str, direction: str) -> dict[str, int]:
        """What a fit needs for its statistics, in TRs. The paper's protocol gets none."""
        own, tr = self.statistics, self.dataset.tr
        of_direction = {
            "encoding": {"permutations": own.permutations},
            "decoding": {"segment": math.ceil(own.segment / tr)},
        }
        settings = {"block": math.ceil(own.block / tr), **of_direction[direction]}
        return settings if protocol != "repeat_split" else {}

    @property
    def held_out(self) -> list[str]:
        return [protocol for protocol in self.protocols if protocol != "repeat_split"]

    @property
    def strictest_protocol(self) -> str:
        return max(self.protocols, key=get_args(Protocol).index)

    def suffix(self, protocol: str) -> str:
        """The paper's protocol, or else the first, has the plain names of tables and figures."""
        main = "repeat_split" if "repeat_split" in self.protocols else self.protocols[0]
        return "" if protocol == main else f"_{protocol}"

    @property
    def gap(self) -> int:
        """The TRs left out between training and test rows of one story."""
        return max(self.ridge.delays) + math.ceil(self.heldout.margin / self.dataset.tr)
