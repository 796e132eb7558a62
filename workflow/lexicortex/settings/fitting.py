"""Settings for the mappings, and for the splits that test them."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from lexicortex.models.ridge import DEFAULT_ALPHAS
from lexicortex.settings.fields import AnyNumberOf, Choice, Name, OneOrMore, Section


class Ridge(Section):
    delays: OneOrMore[Annotated[int, Field(ge=0, le=200)]] = [1, 2, 3, 4]
    alphas: OneOrMore[PositiveFloat] = list(DEFAULT_ALPHAS)
    repeat_split_alphas: OneOrMore[PositiveFloat] = [10.0**power for power in range(1, 21)]
    components: Annotated[int, Field(ge=1)] | None = None
    drift: Annotated[float, Field(ge=5, le=3600)] | None = None
    shared: Annotated[int, Field(ge=0, le=4096)] = 0


class Banded(Section):
    joint: dict[Name, Annotated[OneOrMore[str], Field(min_length=2, max_length=12)]] = {}
    partition: AnyNumberOf[Name] = []
    weightings: Annotated[int, Field(ge=1, le=1000)] = 16

    @field_validator("partition", mode="before")
    @classmethod
    def _refuse_groups(cls, models: Any) -> Any:
        if any(
            isinstance(own, dict | list) for own in (models if type(models) is list else [models])
        ):
            raise ValueError("it takes models. Put groups of feature sets under partitions.")
        return models


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "tuned": {"hidden_size": 128, "head_size": 64, "dropout": 0.3, "window": 16, "start": "ridge"}
    | {"learning_rate": 3e-3, "weight_decay": 10, "epochs": 40},
}


class Recurrent(Section):
    preset: Choice[Literal["paper", "tuned"]] = "paper"
    hidden_size: Annotated[int, Field(ge=1, le=4096)] = 256
    layers: Annotated[int, Field(ge=1, le=16)] = 2
    head_size: Annotated[int, Field(ge=1, le=4096)] = 256
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    window: PositiveInt = 32
    stride: PositiveInt = 8
    batch_size: PositiveInt = 64
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 1e-3
    weight_decay: Annotated[float, Field(ge=0)] = 1e-4
    epochs: PositiveInt = 150
    patience: PositiveInt = 15
    validation: Annotated[float, Field(gt=0, le=0.5)] = 0.2
    components: Annotated[int, Field(ge=1)] | None = None
    start: Choice[Literal["random", "ridge"]] = "random"
    seeds: OneOrMore[Annotated[int, Field(ge=0, lt=2**32)]] = [0]

    @model_validator(mode="before")
    @classmethod
    def _start_from_the_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        preset = PRESETS.get(str(given.get("preset")).strip().lower(), {})
        return preset | {k: v for k, v in given.items() if v is not None or k not in preset}

    @model_validator(mode="after")
    def _cover_every_tr(self) -> Self:
        if self.stride > self.window:
            raise ValueError(
                f"a stride of {self.stride} would skip TRs between windows of {self.window}. "
                "Lower bilstm.stride."
            )
        return self


class HeldOut(Section):
    blocks: Annotated[int, Field(ge=2)] = 3
    folds: Annotated[int, Field(ge=2)] = 5
    margin: Annotated[float, Field(ge=0)] = 8.0


class Statistics(Section):
    block: Annotated[float, Field(ge=4)] = 20.0
    segment: Annotated[float, Field(ge=2)] = 20.0
    permutations: Annotated[int, Field(ge=0, le=100_000)] = 1000
    fdr: Annotated[float, Field(gt=0, le=0.5)] = 0.05
