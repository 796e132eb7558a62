"""Settings for whose responses to which stories are analysed, and where they lie."""

import re
from typing import Annotated, Literal, Self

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
