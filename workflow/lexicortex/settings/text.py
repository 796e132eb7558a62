"""Settings for decoding continuous text."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from lexicortex.settings.fields import Choice, OneOrMore, PathText, Section


class Text(Section):
    features: str | None = None
    voxels: Annotated[int, Field(ge=1, le=100_000)] = 10_000
    beam: Annotated[int, Field(ge=1, le=500)] = 24
    extensions: Annotated[int, Field(ge=1, le=20)] = 3
    lm_weight: Annotated[float, Field(gt=0, le=10)] = 0.2
    timing: OneOrMore[Choice[Literal["predicted", "true"]]] = ["predicted", "true"]
    nulls: Annotated[int, Field(ge=19, le=999)] = 49
    scorer: PathText = "sentence-transformers/all-MiniLM-L6-v2"

    @model_validator(mode="before")
    @classmethod
    def _read_true_as_a_word(cls, text: Any) -> Any:
        """YAML takes the timing true for a switch."""
        if not isinstance(text, dict) or text.get("timing") is None:
            return text
        given = text["timing"] if isinstance(text["timing"], list) else [text["timing"]]
        return text | {"timing": ["true" if own is True else own for own in given]}
