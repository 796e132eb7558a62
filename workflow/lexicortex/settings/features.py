"""Settings for the language and speech models, and for what is taken from them."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from lexicortex.features.registry import REPRESENTATIONS
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    PathText,
    Section,
    check_name,
    one_of,
)
from lexicortex.statistics.partition import PARTITION_FITS

RESERVED = ("ie", "hs", "own", "control", "joint", *PARTITION_FITS)


def _check_representation(name: str) -> str:
    if name in RESERVED or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(
            f"{name!r} cannot name a representation. Use small letters, digits and _, "
            f"and none of {', '.join(RESERVED)}."
        )
    return name


def _check_layer(layer: object) -> int | str:
    if not re.fullmatch(r"all|[0-9]+", text := str(layer).strip().lower()):
        raise ValueError(f"found {layer!r}. Expected a number, a list such as [4, 8], or all.")
    return text if text == "all" else int(text)


RepresentationName = Choice[Annotated[str, AfterValidator(_check_representation)]]
Representation = Choice[Annotated[str, AfterValidator(one_of(REPRESENTATIONS))]]
Layers = AnyNumberOf[Annotated[int | str, PlainValidator(_check_layer)]]


class LanguageModel(Section):
    id: PathText
    name: Name = ""
    revision: str | None = None
    dtype: Choice[Literal["float32", "bfloat16"]] = "float32"
    representations: AnyNumberOf[Representation] | None = None
    layers: Layers = []

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_id(cls, model: Any) -> Any:
        return {"id": model} if isinstance(model, str | Path) else model

    @model_validator(mode="after")
    def _name_after_id(self) -> Self:
        self.name = self.name or check_name(Path(self.id).name)
        return self


class OfLayers(Section):
    layers: Layers = []
    combine: Choice[Literal["best", "mean", "stack"]] = "best"

    @property
    def is_sweep(self) -> bool:
        return self.combine == "best" and (len(self.layers) > 1 or "all" in self.layers)


class InContext(OfLayers):
    models: AnyNumberOf[Name] = []
    context: Annotated[int, Field(ge=4, le=32_768)] | None = None
    future: Annotated[int, Field(ge=0, le=1000)] = 0
    pooling: Choice[Literal["last", "first", "mean"]] = "last"
    resampling: Choice[Literal["lanczos", "sum", "mean"]] = "lanczos"

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_name(cls, settings: Any) -> Any:
        return {} if settings is None else settings


class Audio(OfLayers):
    window: Annotated[float, Field(ge=0.5, le=30, multiple_of=0.1)] = 8.0
    frame: Annotated[float, Field(ge=0.1, le=4, multiple_of=0.1)] = 1.0
    resampling: Choice[Literal["lanczos", "mean"]] = "lanczos"

    @model_validator(mode="after")
    def _hear_the_whole_frame(self) -> Self:
        if self.frame > self.window:
            raise ValueError("the window must hold the frame. Raise audio.window.")
        return self
