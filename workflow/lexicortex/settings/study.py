"""The settings of a whole study. config/README.md describes each key."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from lexicortex.errors import suggest
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.models.mapping import BaseMapping, Training
from lexicortex.models.registry import JOINT, MAPPINGS, family
from lexicortex.protocols.heldout_story import HeldOutStory
from lexicortex.protocols.protocol import Protocol
from lexicortex.protocols.registry import DEFAULTS, PROTOCOLS, PUBLISHED
from lexicortex.settings.comparisons import Comparisons, band_name
from lexicortex.settings.dataset import Dataset
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    OneOrMore,
    PathText,
    Section,
    check_pattern,
    one_of,
    with_fields,
)
from lexicortex.settings.fitting import HeldOut, Recurrent, Ridge, Statistics
from lexicortex.settings.text import Text
from lexicortex.statistics.pairs import Contrast

DELAY_SECONDS = range(2, 9)
MAX_CELLS = 100_000
MORE_THAN = "model", "baseline"
DEFAULT_WHISPER = "openai/whisper-small"
MappingName = Annotated[str, AfterValidator(one_of([*dict.fromkeys(map(family, MAPPINGS))]))]
ProtocolName = Annotated[str, AfterValidator(one_of(PROTOCOLS))]


class Demands(NamedTuple):
    """What a study's fits ask of one subject's scans."""

    stories: Sequence[str]
    protocols: Sequence[Protocol]
    decoder_delays: int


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
    mapping: Choice[MappingName] | None = None
    colormap: str = "RdBu_r"

    @field_validator("colormap")
    @classmethod
    def _find_colormap(cls, name: str) -> str:
        if name != cls.model_fields["colormap"].default:
            from matplotlib import colormaps  # slow to import, and seldom needed here

            if name not in colormaps:
                raise ValueError(f"matplotlib has no {name!r}. {suggest(name, colormaps)}")
        return name


class Data(Section):
    name: Name
    mirror: PathText | None = None
    dataset: Dataset
    transcription: Transcription = Transcription()


class StudySettings(Comparisons, Data):
    mappings: OneOrMore[Choice[MappingName]] = ["ridge"]
    directions: OneOrMore[Choice[Literal["encoding", "decoding"]]] = ["encoding", "decoding"]
    protocols: OneOrMore[Choice[ProtocolName]] = []
    ev_threshold: Annotated[float, Field(ge=0, lt=1)] = 0.1
    save_models: bool = False
    ridge: Ridge = Ridge()
    bilstm: Recurrent = Recurrent()
    heldout: HeldOut = HeldOut()
    statistics: Statistics = Statistics()
    maps: Maps = Maps()
    text: Text | None = None

    @model_validator(mode="after")
    def _choose_protocols(self) -> Self:
        few = [s for s in self.dataset.subjects if len(self.dataset.stories_of(s)) < 2]
        possible = [name for name, own in PROTOCOLS.items() if not (few and own.spans_stories)]
        self.protocols = self.protocols or [next(name for name in DEFAULTS if name in possible)]
        for name in self.protocols:
            if name not in possible:
                raise ValueError(
                    f"protocols: {name} needs at least two dataset.stories for each subject. "
                    f"With one story, use {DEFAULTS[-1]}, or put {', '.join(few[:5])} in "
                    "dataset.exclude."
                )
            if not PROTOCOLS[name].held_out and "random" not in self.controls:
                raise ValueError(
                    f"controls: {name} tests on the stimulus that it trained on, so its scores "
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
        if self.needs_audio and not dataset.audio:
            has_none = dataset.source in ("local", "alice") or dataset.simulation.text
            if has_none or (dataset.source == "simulated" and dataset.words):
                raise ValueError(
                    "envelope, spectrum and the representation audio need dataset.audio."
                )
        return self

    @model_validator(mode="after")
    def _stay_plannable(self) -> Self:
        n_sets = len(self.feature_sets) * len(self.protocols) * len(self.directions)
        seeds = sum(len(self.trainings(m, self.protocols[0], "encoding")) for m in self.mappings)
        if (n_cells := seeds * n_sets * len(self.dataset.subjects)) > MAX_CELLS:
            raise ValueError(
                f"The study has {n_cells:,} combinations of subject, features, protocol, "
                f"direction, mapping and seed, and the limit is {MAX_CELLS:,}. Split it up."
            )
        return self

    @model_validator(mode="after")
    def _suit_the_feature_sets(self) -> Self:
        for name, path in self.features.items():
            check_pattern(f"features.{name}", path, {"story": self.dataset.stories})
        if self.banded_sets and not (self.held_out and "encoding" in self.directions):
            raise ValueError(
                "banded or partitions needs the direction encoding, and a held-out protocol."
            )
        if self.contrasts and not (self.held_out and "encoding" in self.directions):
            raise ValueError("contrasts need the direction encoding, and a held-out protocol.")
        for name in self.contrasts.keys() - {own.name for own in self.named_contrasts}:
            raise ValueError(
                f"contrasts.{name}: a joint fit is set against ridge. Add that mapping."
            )
        return self

    @model_validator(mode="after")
    def _save_what_can_be_saved(self) -> Self:
        for name in self.mappings if self.save_models else ():
            if MAPPINGS[name].state is BaseMapping.state:
                raise ValueError(f"save_models: the mapping {name} has no state to save.")
        return self

    @model_validator(mode="before")
    @classmethod
    def _take_text_as_a_switch(cls, study: Any) -> Any:
        is_switch = isinstance(study, dict) and isinstance(study.get("text"), bool)
        return study | {"text": {} if study["text"] else None} if is_switch else study

    @model_validator(mode="after")
    def _have_a_model_to_decode_with(self) -> Self:
        if not self.text or self.is_mixed:
            return self
        own = self.in_context[self.text_features.representation]
        stacks = own.combine == "stack" or not (own.layers[1:] or "all" in own.layers)
        if not (stacks and own.pooling == "last" and own.resampling != "mean"):
            raise ValueError(
                "text.features: give those states one layer or a stack, the pooling last, and the "
                "resampling lanczos or sum."
            )
        if few := [s for s in self.dataset.subjects if len(self.dataset.stories_of(s)) < 3]:
            raise ValueError(f"text: {few[0]} needs two stories to train on, and one to test on.")
        return self

    @property
    def text_features(self) -> FeatureLabels:
        """The states that the text decoder is trained on, and whose model proposes the words."""
        sets = (own for own in self.feature_sets if own.role == "model")
        known = {
            band_name(own).lower(): own for own in sets if own.representation in self.in_context
        }
        name = ((self.text and self.text.features) or next(iter(known), "")).lower()
        if name not in known:
            advice = suggest(name, known) or "Add one, as in in_context: {context: {}}."
            raise ValueError(f"text.features needs a causal model's states in context. {advice}")
        return known[name]

    @model_validator(mode="after")
    def _map_what_is_fitted(self) -> Self:
        maps, fitted = self.maps, [own.model for own in self.feature_sets]
        kinds = [*self.representations, *self.in_context]
        kinds += [kind for model in self.models for kind in model.representations or ()]
        wanted: dict[str, tuple[Sequence[str | None], Sequence[str]]] = {
            "model": ([maps.model], fitted),
            "compare": (maps.compare, fitted),
            "representation": ([maps.representation], kinds),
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
    def whisper(self) -> str | None:
        """The Whisper model, if the study transcribes. Audio beside words may be for features."""
        dataset = self.dataset
        is_asked = dataset.transcripts or self.transcription != Transcription()
        has_words = dataset.words or dataset.source not in ("local", "simulated")
        transcribes = dataset.audio and (is_asked or not (has_words and self.needs_audio))
        return self.transcription.model or (DEFAULT_WHISPER if transcribes else None)

    @property
    def has_group_view(self) -> bool:
        """Whether there are group tests for a report to lead with."""
        return bool(self.dataset.subjects[1:] and self.held_out) and "encoding" in self.directions

    @property
    def named_contrasts(self) -> list[Contrast]:
        """For each mapping that both sides have."""
        return [
            own
            for name, pair in self.contrasts.items()
            for own in self._between(name, *map(self.group_fit, pair))
        ]

    @property
    def group_contrasts(self) -> list[Contrast]:
        """Those, and each model less each baseline and suitable control, unless that is named."""
        named = {own[1:3] for own in self.named_contrasts}
        sets = [
            *self.feature_sets,
            *(own for own in self.banded_sets if own.representation == "joint"),
        ]
        return self.named_contrasts + [
            own._replace(is_named=False)
            for model, control in product(sets, repeat=2)
            if (control.control and not model.control) or (model.role, control.role) == MORE_THAN
            if not control.control_of or (control.control_of, control.representation) == model[:2]
            for own in self._between(f"{band_name(model)} - {band_name(control)}", model, control)
            if own[1:3] not in named
        ]

    def _between(self, name: str, *sides: FeatureLabels) -> Iterator[Contrast]:
        for mapping in self.mappings:
            first, second = (
                (own, JOINT if own.representation == "joint" else mapping) for own in sides
            )
            if family(first[1]) == family(second[1]) == mapping:
                yield Contrast(name, first, second)

    def trainings(self, mapping: str, protocol: str, direction: str) -> list[Training]:
        return MAPPINGS[mapping].for_study(self, PROTOCOLS[protocol], direction)

    def protocol(self, name: str, subject: str, validation: float = 0) -> Protocol:
        """With ``validation``, there is one fold, whatever ``heldout.folds`` is."""
        return with_fields(
            PROTOCOLS[name],
            **self.heldout.model_dump(exclude={"folds"} if validation else None),
            test_story=self.dataset.test_story_of(subject),
            n_stories=len(self.dataset.stories_of(subject)),
            validation=validation,
            gap=self.gap,
        )

    def demands(self, subject: str) -> Demands:
        cells = product(self.mappings, self.protocols, self.directions)
        fits = [(*cell, own) for cell in cells for own in self.trainings(*cell)]
        protocols = [self.protocol(name, subject, own.validation) for _, name, _, own in fits]
        protocols += [self.protocol(HeldOutStory.name, subject)] if self.text else []
        decoders = [own.mapping for *_, direction, own in fits if direction == "decoding"]
        delays = max((len(getattr(own, "delays", ())) for own in decoders), default=0)
        return Demands(self.dataset.stories_of(subject), [*dict.fromkeys(protocols)], delays)

    def saved_recipe(self, bands: Sequence[FeatureLabels]) -> str:
        """As JSON, how a saved mapping's features are made and its scans were cleaned."""
        clean, whisper = self.dataset.clean, self.transcription.model_dump(exclude={"use"})
        recipe = {
            "bands": [{"labels": own, "config": self.config_of(own)} for own in bands],
            "language": self.dataset.language,
            "whisper": whisper | {"model": whisper["model"] or DEFAULT_WHISPER},
            "mirror": self.mirror,
            "longest_delay": max(self.ridge.delays),
            **clean.model_dump() | {"cutoff": clean.cutoff if clean.detrend else None},
        }
        return json.dumps(recipe)

    def in_trs(self, seconds: float) -> int:
        return math.ceil(seconds / self.dataset.tr)

    @property
    def held_out(self) -> list[str]:
        return [protocol for protocol in self.protocols if PROTOCOLS[protocol].held_out]

    @property
    def strictest_protocol(self) -> str:
        return max(self.protocols, key=list(PROTOCOLS).index)

    def suffix(self, protocol: str) -> str:
        """The paper's protocol, or else the first, has the plain names of tables and figures."""
        main = PUBLISHED if PUBLISHED in self.protocols else self.protocols[0]
        return "" if protocol == main else f"_{protocol}"

    @property
    def gap(self) -> int:
        """The TRs left out between training and test rows of one story."""
        return max(self.ridge.delays) + self.in_trs(self.heldout.margin)
