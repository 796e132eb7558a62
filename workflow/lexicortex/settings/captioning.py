"""The settings of a captioning study. docs/captioning.md describes each key."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from lexicortex.settings.fields import Choice, Name, OneOrMore, PathText, Section, check_pattern

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
OPENAI_MODEL = "text-embedding-ada-002"
USED_WITH = {
    "root": ("nsd", "algonauts"),
    "agree_to_nsd_terms": ("nsd", "algonauts"),
    "stimulus_info": ("nsd", "algonauts"),
    "coco": ("nsd", "algonauts", "simulated"),
    "format": ("nsd", "simulated"),
    "sessions": ("nsd", "simulated"),
    "simulation": ("simulated",),
    **dict.fromkeys(("responses", "captions", "trials", "test"), ("local",)),
}
Share = Annotated[float, Field(gt=0, le=0.5)]
Size = Annotated[int, Field(ge=1, le=4096)]
Dropout = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
Decay = Annotated[float, Field(ge=0, le=100)]


class SimulatedBetas(Section):
    model: PathText = "distilbert/distilgpt2"
    voxels: Annotated[int, Field(ge=10, le=100_000)] = 2000
    test_images: Annotated[int, Field(ge=10)] = 100
    signal: Annotated[float, Field(ge=0, le=0.7)] = 0.1
    seed: Annotated[int, Field(ge=0)] = 0


class ImageDataset(Section):
    source: Choice[Literal["local", "nsd", "algonauts", "simulated"]] = "local"
    subjects: OneOrMore[Name]
    root: PathText | None = None
    agree_to_nsd_terms: bool = False
    stimulus_info: PathText | None = None
    coco: PathText | None = None
    format: Choice[Literal["nifti", "hdf5"]] = "nifti"
    sessions: Annotated[int, Field(ge=1, le=40)] | None = None
    responses: PathText | None = None
    captions: PathText | None = None
    trials: PathText | None = None
    test: Share = 0.1
    validation: Share = 0.1
    simulation: SimulatedBetas = SimulatedBetas()

    @model_validator(mode="after")
    def _suit_the_source(self) -> Self:
        for key, sources in USED_WITH.items():
            if self.source not in sources and getattr(self, key) != type(self).default(key):
                raise ValueError(
                    f"{key} has no effect with the source {self.source!r}, only with "
                    f"{' or '.join(sources)}. Remove it, or change dataset.source."
                )
        needed = {"local": ("responses", "captions"), "algonauts": ("root",)}.get(self.source, ())
        if missing := [key for key in needed if not getattr(self, key)]:
            raise ValueError(f"the source {self.source!r} needs dataset.{missing[0]}.")
        if self.source in ("nsd", "algonauts"):
            for subject in self.subjects:
                if not re.fullmatch("subj0[1-8]", subject):
                    raise ValueError(f"NSD has no subject {subject!r}. Use subj01 to subj08.")
        check_pattern("dataset.responses", self.responses, {"subject": self.subjects})
        for key in ("captions", "trials"):
            check_pattern(f"dataset.{key}", getattr(self, key), {"subject": []})
        return self

    @classmethod
    def default(cls, key: str) -> object:
        return cls.model_fields[key].default


class Embedding(Section):
    provider: Choice[Literal["local", "openai"]] = "local"
    model: PathText | None = None
    revision: str | None = None
    batch_size: Annotated[int, Field(ge=1, le=2048)] = 1024

    @model_validator(mode="after")
    def _suit_the_provider(self) -> Self:
        paid = self.provider == "openai"
        self.model = self.model or (OPENAI_MODEL if paid else SENTENCE_MODEL)
        if paid and self.revision:
            raise ValueError("OpenAI's models have no revision. Remove it.")
        if not paid and self.model.startswith("text-embedding-"):
            raise ValueError(f"{self.model} is a paid model. To use it, set provider: openai.")
        return self


class EncoderNetwork(Section):
    hidden_size: Size = 512
    layers: Annotated[int, Field(ge=1, le=8)] = 2
    dropout: Dropout = 0.2
    learning_rate: Rate = 3e-3
    weight_decay: Decay = 3.0
    batch_size: PositiveInt = 128
    epochs: PositiveInt = 20


class DecoderNetwork(Section):
    hidden_size: Size = 256
    dropout: Dropout = 0.3
    learning_rate: Rate = 1e-2
    weight_decay: Decay = 0.1
    batch_size: PositiveInt = 32
    epochs: PositiveInt = 12
    min_count: PositiveInt = 4


class Improved(Section):
    inputs: Choice[Literal["out_of_fold", "noisy", "exact"]] = "out_of_fold"
    rerank: bool = True


class NewResponses(Section):
    responses: PathText | None = None
    standardize: bool = True


class Captioning(Section):
    embedding: Embedding = Field(default_factory=Embedding)
    encoder: EncoderNetwork = EncoderNetwork()
    decoder: DecoderNetwork = DecoderNetwork()
    beams: OneOrMore[Annotated[int, Field(ge=1, le=100)]] = [1, 3, 50]
    improved: Improved = Improved()
    similarity_model: PathText = SENTENCE_MODEL
    new: NewResponses = NewResponses()


class CaptionSettings(Section):
    name: Name
    mirror: PathText | None = None
    dataset: ImageDataset
    captioning: Captioning = Field(default_factory=Captioning)
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @model_validator(mode="after")
    def _give_each_subject_new_responses(self) -> Self:
        subjects = {"subject": self.dataset.subjects}
        check_pattern("captioning.new.responses", self.captioning.new.responses, subjects)
        return self
