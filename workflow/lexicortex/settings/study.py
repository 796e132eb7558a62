"""The settings of a whole study. config/README.md describes each key."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from lexicortex.errors import suggest
from lexicortex.settings.dataset import Dataset
from lexicortex.settings.feature_sets import FeatureSets
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    OneOrMore,
    PathText,
    Section,
    check_pattern,
)
from lexicortex.settings.fitting import HeldOut, Recurrent, Ridge, Statistics

DELAY_SECONDS = range(2, 9)
MAX_CELLS = 100_000
DEFAULT_WHISPER = "openai/whisper-small"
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


class Data(Section):
    name: Name
    mirror: PathText | None = None
    dataset: Dataset
    transcription: Transcription = Transcription()


class Study(FeatureSets, Data):
    mappings: OneOrMore[Choice[Literal["ridge", "bilstm"]]] = ["ridge"]
    directions: OneOrMore[Choice[Literal["encoding", "decoding"]]] = ["encoding", "decoding"]
    protocols: OneOrMore[Choice[Protocol]] = []
    ev_threshold: Annotated[float, Field(ge=0, lt=1)] = 0.1
    ridge: Ridge = Ridge()
    bilstm: Recurrent = Recurrent()
    heldout: HeldOut = HeldOut()
    statistics: Statistics = Statistics()
    maps: Maps = Maps()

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
    def _suit_the_feature_sets(self) -> Self:
        for name, path in self.features.items():
            check_pattern(f"features.{name}", path, {"story": self.dataset.stories})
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
