"""Settings for whose responses to which stories are analysed, and where they lie."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lexicortex.datasets.scan import IMAGE, TEXT, is_volume
from lexicortex.errors import suggest
from lexicortex.settings.fields import (
    AnyNumberOf,
    Choice,
    Name,
    OneOrMore,
    PathText,
    Section,
    check_pattern,
)
from lexicortex.settings.scans import (
    MOTION,
    Anatomy,
    Clean,
    Entities,
    Events,
    FMRIPrep,
    TargetNames,
    Trim,
)
from lexicortex.settings.words import Language, WordFormat

# ds003020's timing, which its principal components and the simulator share.
PUBLISHED_TIMING = {"tr": 2.0, "start": 10.0}
CLEANED = ("ds003020", "lebel-pcs", "simulated")
OF_OWN_FILES = "responses array transpose fmriprep confounds events"
OF_RAW_SCANS = "atlas target_names confounds_trim clean trim by_story runs"
UNUSED_WITH = {
    "root": ("local", "simulated"),
    "simulation": ("local", "ds003020", "lebel-pcs", "alice"),
    **dict.fromkeys(OF_OWN_FILES.split(), (*CLEANED, "alice")),
    **dict.fromkeys(OF_RAW_SCANS.split(), CLEANED),
}
# Its first ten volumes were dropped from the series, and not from the tables of motion.
ALICE = {
    "start": 20.0,
    "confounds_trim": [10, 0],
    "target_names": ["LATL", "RATL", "LPTL", "LIPL", "LPreM", "LIFG"],
}


class Simulation(Section):
    text: PathText | None = None
    voxels: Annotated[int, Field(ge=10, le=1_000_000)] = 2000
    repeats: Annotated[int, Field(ge=1, le=100)] = 10
    seed: Annotated[int, Field(ge=0)] = 0


class OfStory(Section):
    start: float | None = None
    trim: Trim | None = None
    entities: Entities = {}
    word_format: WordFormat = WordFormat()


class OfSubject(Section):
    stories: AnyNumberOf[Name] = []
    start: float | None = None
    trim: Trim | None = None


class Dataset(Section):
    source: Choice[Literal["local", "ds003020", "lebel-pcs", "alice", "simulated"]] = "local"
    root: PathText | None = None
    subjects: OneOrMore[Name]
    exclude: AnyNumberOf[Name] = []
    stories: OneOrMore[Name]
    test_story: Name = ""
    words: PathText | None = None
    word_format: WordFormat = WordFormat()
    language: Language = "en"
    audio: PathText | None = None
    transcripts: PathText | None = None
    corrected: PathText | None = None
    responses: PathText | None = None
    array: str | None = None
    transpose: bool | None = None
    atlas: PathText | None = None
    target_names: TargetNames | None = None
    fmriprep: FMRIPrep | None = None
    confounds: PathText | None = None
    confounds_trim: Trim = [0, 0]
    clean: Clean = Clean()
    tr: Annotated[float, Field(ge=0.05, le=30)] = PUBLISHED_TIMING["tr"]
    start: float = PUBLISHED_TIMING["start"]
    trim: Trim = [0, 0]
    runs: PathText | None = None
    events: Events | None = None
    high_motion: Annotated[float, Field(gt=0)] = 0.5
    longest_pause: Annotated[float, Field(gt=0)] = 60.0
    by_story: dict[str, OfStory] = {}
    by_subject: dict[str, OfSubject] = {}
    simulation: Simulation = Simulation()
    anatomy: Anatomy = Field(default_factory=Anatomy)
    _has_start: bool = True

    @model_validator(mode="before")
    @classmethod
    def _know_alice(cls, dataset: Any) -> Any:
        is_alice = isinstance(dataset, dict) and str(dataset.get("source")).lower() == "alice"
        return ALICE | {k: v for k, v in dataset.items() if v is not None} if is_alice else dataset

    @property
    def unit(self) -> str:
        """What the columns of the responses are."""
        if self.source == "lebel-pcs":
            return "components"
        is_table = (self.responses or "").lower().endswith((*TEXT, ".ptseries.nii"))
        has_places = self.anatomy.mask or self.anatomy.pycortex
        return (
            "parcels"
            if self.atlas or self.target_names or (is_table and not has_places)
            else "voxels"
        )

    @property
    def is_raw(self) -> bool:
        """Whether its scans are yet to be cleaned and screened."""
        return self.source not in CLEANED

    @property
    def averages(self) -> bool:
        """Whether an atlas averages the scans. Otherwise it says where their parcels lie."""
        return self.is_image and not (self.responses or "").lower().endswith(".ptseries.nii")

    @property
    def is_image(self) -> bool:
        return bool(self.fmriprep or IMAGE.search(self.responses or ""))

    @property
    def has_surfaces(self) -> bool:
        """Whether its columns are vertices, or CIFTI's parcels."""
        if self.fmriprep:
            return self.fmriprep.format != "volume"
        return bool(self.anatomy.surface) or (self.is_image and not is_volume(str(self.responses)))

    @property
    def is_everyone(self) -> bool:
        """Whether the subjects are still to be found."""
        return [name.lower() for name in self.subjects] == ["all"]

    def stories_of(self, subject: str) -> list[str]:
        return (subject in self.by_subject and self.by_subject[subject].stories) or self.stories

    def test_story_of(self, subject: str) -> str:
        """A subject who did not hear the test story is tested on their own last."""
        heard = self.stories_of(subject)
        return self.test_story if self.test_story in heard else heard[-1]

    def start_of(self, story: str, subject: str = "") -> float:
        return next(self._own("start", story, subject), self.start)

    def trim_of(self, story: str, subject: str = "") -> list[int]:
        return next(self._own("trim", story, subject), self.trim)

    def gives_start(self, story: str, subject: str) -> bool:
        return self._has_start or any(True for _ in self._own("start", story, subject))

    def _own(self, key: str, story: str, subject: str) -> Iterator[Any]:
        sections = (self.by_subject.get(subject), self.by_story.get(story))
        return (value for own in sections if (value := getattr(own, key, None)) is not None)

    def word_format_of(self, story: str) -> dict[str, Any]:
        """The settings of a story's `WordFile`."""
        own = self.by_story.get(story, OfStory()).word_format.model_dump(exclude_defaults=True)
        chosen = self.word_format.model_dump() | own
        return chosen | {
            "section": chosen["section"] and chosen["section"].replace("{story}", story)
        }

    def entities_of(self, story: str) -> dict[str, str]:
        """What picks a story's files among fMRIPrep's."""
        common = self.fmriprep.entities if self.fmriprep else {}
        return {"task": story, **common, **self.by_story.get(story, OfStory()).entities}

    @model_validator(mode="after")
    def _know_every_name(self) -> Self:
        self.test_story = self.test_story or self.stories[-1]
        self.subjects = [subject for subject in self.subjects if subject not in self.exclude]
        if not self.subjects:
            raise ValueError("dataset.exclude leaves no subject.")
        heard = [story for own in self.by_subject.values() for story in own.stories]
        for key, names, listed in (
            ("test_story", [self.test_story], "stories"),
            ("by_story", self.by_story, "stories"),
            (
                "by_subject",
                [] if self.is_everyone else {*self.by_subject} - {*self.exclude},
                "subjects",
            ),
            ("by_subject", heard, "stories"),
        ):
            for name in set(names) - set(known := getattr(self, listed)):
                raise ValueError(
                    f"{key} {name!r} is not in dataset.{listed}. {suggest(name, known)}"
                )
        if all(self.test_story_of(subject) != self.test_story for subject in self.subjects):
            raise ValueError(f"no subject heard {self.test_story!r}. Set dataset.test_story.")
        return self

    @model_validator(mode="after")
    def _time_each_run_once(self) -> Self:
        if self.source == "local" and "start" not in self.model_fields_set:
            self.start, self._has_start = 0, False
        for subject, own in self.by_subject.items():
            for story, key in product(self.stories_of(subject), ("start", "trim")):
                if getattr(own, key) is not None and not self.is_raw:
                    raise ValueError(f"by_subject.{key} has no effect with {self.source!r}.")
                if len([*self._own(key, story, subject)]) > 1:
                    raise ValueError(
                        f"{subject} and {story} each have their own {key}. Give one for each run, "
                        "in the table dataset.runs."
                    )
        sections: list[Any] = [self, *self.by_story.values(), *self.by_subject.values()]
        if self.events and any(own.start for own in sections):
            raise ValueError("dataset.events gives each run's onset. Remove every start.")
        return self

    def _has_every_start(self) -> bool:
        subjects = [*self.by_subject] or self.subjects if self.is_everyone else self.subjects
        return all(self.gives_start(story, s) for s in subjects for story in self.stories_of(s))

    @model_validator(mode="after")
    def _suit_the_source(self) -> Self:
        if self.source == "local":
            needed = {
                "words or dataset.audio": self.words or self.audio,
                "responses or dataset.fmriprep": self.responses or self.fmriprep,
                "tr": "tr" in self.model_fields_set,
                "start": self.runs or self.events or self._has_every_start(),
            }
            if missing := [key for key, given in needed.items() if not given]:
                raise ValueError(
                    f"your own data needs dataset.{'; dataset.'.join(missing)}. "
                    "For a public or simulated dataset, set dataset.source instead."
                )
        elif self.source != "simulated" and self.tr != PUBLISHED_TIMING["tr"]:
            raise ValueError(f"the TR of {self.source} is 2 s. Remove dataset.tr.")
        unused = [
            key
            for key, sources in UNUSED_WITH.items()
            if self.source in sources and getattr(self, key) != Dataset.model_fields[key].default
        ]
        if self.source in ("lebel-pcs", "alice", "simulated"):
            unused += [
                f"anatomy.{key}" for key, given in self.anatomy if given and key != "enabled"
            ]
        if unused:
            raise ValueError(
                f"dataset.{unused[0]} has no effect with the source {self.source!r}. "
                "Remove it, or change dataset.source."
            )
        return self

    @model_validator(mode="after")
    def _choose_the_cleaning(self) -> Self:
        """Any scan may drift, and fMRIPrep leaves motion in too. Public data comes cleaned."""
        if self.fmriprep and (self.responses or self.confounds):
            raise ValueError("fmriprep takes the place of dataset.responses and dataset.confounds.")
        if self.clean.confounds and not (self.fmriprep or self.confounds or self.source == "alice"):
            raise ValueError("clean.confounds names columns. Set dataset.confounds to their table.")
        defaults: dict[str, object] = {"confounds": ["*"]} if self.confounds else {}
        if self.fmriprep:
            cosines = ["cosine*"] if self.clean.detrend is False else []
            defaults = {"standardize": True, "confounds": [*MOTION, *cosines]}
        if self.is_raw:
            defaults["detrend"] = True
        self.clean = Clean.model_validate(defaults | self.clean.model_dump(exclude_none=True))
        return self

    @model_validator(mode="after")
    def _suit_the_format(self) -> Self:
        if self.is_image and (self.array or self.transpose):
            raise ValueError("array and transpose are for matrices, and these scans are images.")
        if self.has_surfaces and (self.anatomy.mask or self.anatomy.pycortex):
            raise ValueError(
                "anatomy.mask and anatomy.pycortex are for voxels, and not for vertices."
            )
        if self.atlas and (self.anatomy.pycortex or self.anatomy.regions):
            raise ValueError(
                "an atlas gives the maps and the regions. Remove anatomy.pycortex and .regions."
            )
        if self.target_names and not self.atlas and (self.anatomy.mask or self.anatomy.pycortex):
            raise ValueError(
                "voxels are named by dataset.anatomy.regions, and not by target_names."
            )
        return self

    @model_validator(mode="after")
    def _place_the_anatomy(self) -> Self:
        anatomy, volumes = self.anatomy, is_volume(self.responses or "")
        has_mask = anatomy.mask or anatomy.pycortex or self.source == "ds003020"
        if self.fmriprep:
            volumes = self.fmriprep.format == "volume"
            has_mask = has_mask or volumes
        if anatomy.mask and not (anatomy.order or volumes):
            raise ValueError(
                "a mask needs dataset.anatomy.order, or maps could be scrambled. Say nilearn if "
                "your columns are volume[mask], and pycortex if they are volume.T[mask.T]."
            )
        if anatomy.transform and not anatomy.pycortex and self.source == "local":
            raise ValueError("dataset.anatomy.transform needs dataset.anatomy.pycortex.")
        if ((anatomy.regions and not self.has_surfaces) or anatomy.order) and not has_mask:
            key = "order" if anatomy.order else "regions"
            raise ValueError(f"dataset.anatomy.{key} needs dataset.anatomy.mask.")
        return self

    @model_validator(mode="after")
    def _check_patterns(self) -> Self:
        by_story = {"story": self.stories}
        for key in ("audio", "transcripts"):
            check_pattern(f"dataset.{key}", getattr(self, key), by_story)
        formats = [self.word_format_of(story) for story in self.stories]
        if not self.words and any(any(own.values()) for own in formats):
            raise ValueError("word_format says how to read dataset.words, which is not set.")
        # Stories may share a file if each is another section or tier of it.
        is_divided = len({(own["section"], *own["tier"]) for own in formats}) == len(formats)
        check_pattern("dataset.words", self.words, {"story": []} if is_divided else by_story)
        check_pattern("dataset.simulation.text", self.simulation.text, by_story)
        by_scan = {"subject": self.subjects, **by_story, "repeat": []}
        # One file may hold an array for each subject or story.
        in_array: dict[str, list[str]] = {
            key: [] for key in ("subject", "story") if f"{{{key}}}" in (self.array or "")
        }
        check_pattern("dataset.responses", self.responses, by_scan | {"hemi": [], **in_array})
        check_pattern("dataset.atlas", self.atlas, {"subject": [], "hemi": []})
        events = self.events.path if self.events else None
        check_pattern("dataset.events", events, dict.fromkeys(by_scan, []))  # noqa: RUF024
        several = ["first", "second"] if "{repeat}" in (self.responses or "") else []
        check_pattern("dataset.confounds", self.confounds, by_scan | {"repeat": several})
        return self
