"""Settings for scans that are not ready-made arrays: where they lie, and how they are cleaned."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from lexicortex.settings.fields import AnyNumberOf, Choice, PathText, Section, check_pattern

MOTION = [
    *(f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"),
    "non_steady_state_outlier*",
]

Trim = Annotated[list[NonNegativeInt], Field(min_length=2, max_length=2)]
Entities = dict[str, Annotated[str, BeforeValidator(str)]]
TargetNames = PathText | Annotated[list[Annotated[str, BeforeValidator(str)]], Field(min_length=1)]


class FMRIPrep(Section):
    folder: PathText
    format: Choice[Literal["volume", "gifti", "cifti"]] = "volume"
    entities: Entities = {}
    repeats: bool = False


class Events(Section):
    path: PathText
    trial_type: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_path(cls, events: Any) -> Any:
        return events if isinstance(events, dict | cls) else {"path": events}


class Clean(Section):
    """A setting that is left out depends on where the scans come from."""

    detrend: bool | None = None
    cutoff: Annotated[float, Field(ge=20)] = 128.0
    polynomial: Annotated[int, Field(ge=0, le=4)] = 2
    standardize: bool | None = None
    confounds: AnyNumberOf[str] | None = None


class Anatomy(Section):
    enabled: bool = True
    pycortex: PathText | None = None
    transform: PathText | None = None
    mask: PathText | None = None
    order: Choice[Literal["nilearn", "pycortex"]] | None = None
    regions: PathText | None = None
    region_names: PathText | None = None
    surface: Choice[Literal["fsaverage5", "fsaverage6", "fsaverage", "fslr"]] | None = None

    @model_validator(mode="after")
    def _be_complete(self) -> Self:
        if self.region_names and not self.regions:
            raise ValueError("region_names needs dataset.anatomy.regions, a file of labels.")
        for key, value in self:
            if isinstance(value, str):
                check_pattern(f"dataset.anatomy.{key}", value, {"subject": [], "hemi": []})
        return self

    def of(self, subject: str) -> dict[str, Any]:
        """The settings, with a subject's name filled in."""
        return {k: v.replace("{subject}", subject) if isinstance(v, str) else v for k, v in self}
