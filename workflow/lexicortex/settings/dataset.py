"""Settings for whose responses to which stories are analysed, and where they lie."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lexicortex.errors import suggest
from lexicortex.settings.fields import Choice, Name, OneOrMore, PathText, Section

# ds003020's timing, which its principal components and the simulator share.
PUBLISHED_TIMING = {"tr": 2.0, "start": 10.0}


class Simulation(Section):
    text: PathText | None = None
    voxels: Annotated[int, Field(ge=10, le=1_000_000)] = 2000
    repeats: Annotated[int, Field(ge=1, le=100)] = 10
    seed: Annotated[int, Field(ge=0)] = 0


class Anatomy(Section):
    enabled: bool = True
    pycortex: PathText | None = None
    transform: PathText | None = None
    mask: PathText | None = None
    order: Choice[Literal["nilearn", "pycortex"]] | None = None
    regions: PathText | None = None
    region_names: PathText | None = None

    @model_validator(mode="after")
    def _be_complete(self) -> Self:
        if self.mask and not self.order:
            raise ValueError(
                "a mask needs dataset.anatomy.order, or maps could be scrambled. Say nilearn if "
                "your columns are volume[mask], and pycortex if they are volume.T[mask.T]."
            )
        if self.region_names and not self.regions:
            raise ValueError("region_names needs dataset.anatomy.regions, a volume of labels.")
        for key, value in self:
            if isinstance(value, str):
                check_pattern(f"dataset.anatomy.{key}", value, {"subject": []})
        return self

    def of(self, subject: str) -> dict[str, Any]:
        """The settings, with a subject's name filled in."""
        return {k: v.format(subject=subject) if isinstance(v, str) else v for k, v in self}


class Dataset(Section):
    source: Choice[Literal["local", "ds003020", "lebel-pcs", "simulated"]] = "local"
    root: PathText | None = None
    subjects: OneOrMore[Name]
    stories: OneOrMore[Name]
    test_story: Name = ""
    words: PathText | None = None
    responses: PathText | None = None
    tr: Annotated[float, Field(ge=0.05, le=30)] = PUBLISHED_TIMING["tr"]
    start: float = PUBLISHED_TIMING["start"]
    simulation: Simulation = Simulation()
    anatomy: Anatomy = Field(default_factory=Anatomy)

    @model_validator(mode="after")
    def _choose_test_story(self) -> Self:
        self.test_story = self.test_story or self.stories[-1]
        if self.test_story not in self.stories:
            raise ValueError(
                f"test_story {self.test_story!r} is not in dataset.stories. "
                + suggest(self.test_story, self.stories)
            )
        return self

    @model_validator(mode="after")
    def _suit_the_source(self) -> Self:
        given = self.model_fields_set
        if self.source == "local":
            if missing := [k for k in ("words", "responses", "tr", "start") if k not in given]:
                raise ValueError(
                    f"your own data needs dataset.{', dataset.'.join(missing)}. "
                    "For a public or simulated dataset, set dataset.source instead."
                )
        elif self.source != "simulated" and self.tr != PUBLISHED_TIMING["tr"]:
            raise ValueError(f"the TR of {self.source} is 2 s. Remove dataset.tr.")
        for key, sources in UNUSED_WITH.items():
            if self.source in sources and getattr(self, key) != Dataset.model_fields[key].default:
                raise ValueError(
                    f"dataset.{key} has no effect with the source {self.source!r}. "
                    "Remove it, or change dataset.source."
                )
        return self

    @model_validator(mode="after")
    def _place_the_anatomy(self) -> Self:
        given = [key for key, value in self.anatomy if value and key != "enabled"]
        if given and self.source in ("lebel-pcs", "simulated"):
            raise ValueError(
                f"dataset.anatomy.{given[0]} has no effect with the source {self.source!r}. "
                "Remove it, or change dataset.source."
            )
        if self.source == "local" and not self.anatomy.pycortex:
            if self.anatomy.transform:
                raise ValueError("dataset.anatomy.transform needs dataset.anatomy.pycortex.")
            if given and not self.anatomy.mask:
                raise ValueError(f"dataset.anatomy.{given[0]} needs dataset.anatomy.mask.")
        return self

    @property
    def unit(self) -> str:
        """What the columns of the responses are."""
        return "components" if self.source == "lebel-pcs" else "voxels"

    @model_validator(mode="after")
    def _check_patterns(self) -> Self:
        by_story = {"story": self.stories}
        check_pattern("dataset.words", self.words, by_story)
        check_pattern("dataset.simulation.text", self.simulation.text, by_story)
        check_pattern("dataset.responses", self.responses, {"subject": self.subjects, **by_story})
        return self


UNUSED_WITH = {
    "root": ("local", "simulated"),
    "responses": ("ds003020", "lebel-pcs", "simulated"),
    "simulation": ("local", "ds003020", "lebel-pcs"),
}


def check_pattern(key: str, pattern: str | None, fields: dict[str, list[str]]) -> None:
    """Refuse a path that would give two stories, or two subjects, the same file."""
    if pattern is None:
        return
    for field in re.findall(r"\{([^{}]*)\}", pattern):
        if field not in fields:
            raise ValueError(f"{key} holds {{{field}}}. {suggest(field, fields)}")
    if re.search(r"[{}]", re.sub(r"\{[^{}]*\}", "", pattern)):
        raise ValueError(f"{key} has an unmatched brace: {pattern}")
    for field, names in fields.items():
        if len(names) > 1 and f"{{{field}}}" not in pattern:
            raise ValueError(f"{key} needs {{{field}}} in its path, or all would share one file.")
