"""Check that words, audio, features and scans belong together, from the scans' headers alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lexicortex.arrays import MAX_RANK, FloatArray, IntArray, stretches
from lexicortex.datasets.atlases import read_atlas
from lexicortex.datasets.cleaning import check_freedom
from lexicortex.datasets.grid import read_mask
from lexicortex.datasets.orientation import looks_transposed
from lexicortex.datasets.recordings import Recording
from lexicortex.datasets.run import Run
from lexicortex.datasets.scan import IMAGE, Scan
from lexicortex.datasets.scans import Repeats, check_same_names, open_runs
from lexicortex.datasets.series_tables import TRANSPOSED
from lexicortex.datasets.target_names import Given, target_names
from lexicortex.errors import InputError, list_problems, noting
from lexicortex.features.own import read_array
from lexicortex.protocols.overlap import Passages, heard_in_training
from lexicortex.protocols.protocol import Split
from lexicortex.stimulus.audio import audio_seconds
from lexicortex.stimulus.timing import midpoints
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.delimited import read_text

if TYPE_CHECKING:
    from lexicortex.settings.study import Demands

MAX_SECONDS_PAST_SCAN = 30
"""ds003020's stories run up to 10 s past their trimmed scans."""
SLACK_ROWS = 15
LIMITS = {"repeats": 200, "TRs": 100_000, "voxels": 2_000_000}
COLUMNS = (
    "subject story repeats trs voxels words words_before words_after markers words_placed simulated"
)
OUT_OF_STEP = "Check dataset.tr and dataset.start, and that both files are of the same story."
SILENT = "If nothing was said then, set dataset.trim, or raise dataset.longest_pause."
type Paths = Mapping[str, str]


@dataclass
class Inspection:
    """Whichever of a study's files are at hand. `Sources.checks` gives the arguments.

    Attributes
    ----------
    scans, runs : by subject and story
    demands : by subject
    words, references, audio, transcripts : by story
    masks, atlases : by subject. An atlas is one that the columns were made with.
    arrays : by the name of a user's own features, and by story
    hears : whether features are taken from the audio
    longest_pause : the seconds that a scan may go without words
    """

    scans: Mapping[str, Mapping[str, Scan]]
    demands: Mapping[str, Demands]
    runs: Mapping[str, Mapping[str, Run]]
    stories: Sequence[str]
    words: Mapping[str, WordFile] = field(default_factory=dict)
    references: Mapping[str, WordFile] = field(default_factory=dict)
    audio: Paths = field(default_factory=dict)
    transcripts: Paths = field(default_factory=dict)
    masks: Paths = field(default_factory=dict)
    arrays: Mapping[str, Paths] = field(default_factory=dict)
    hears: bool = False
    longest_pause: float = 60
    target_names: Given = None
    atlases: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def run(self) -> tuple[pd.DataFrame, list[str]]:
        """The size of every recording, and every problem found."""
        self._problems: list[str] = []
        self._passages: dict[str, tuple[str, Passages]] = {}
        self._rows: dict[tuple[str, str], IntArray] = {}
        self._atlas = cache(lambda *paths: read_atlas(paths))
        self._passed: set[tuple[Any, ...]] = set()
        self._nuisance: dict[tuple[str, str], dict[str, FloatArray]] = {}
        self._headers: dict[str, dict[str, Sequence[str]]] = defaultdict(dict)
        self._widths: dict[str, dict[int, str]] = {name: {} for name in self.arrays}
        rows = [row for story in self.stories for row in self._story(story)]
        for name, widths in self._widths.items():
            if len(widths) > 1:
                found = ", and ".join(f"{path} has {width}" for width, path in widths.items())
                self._problems.append(
                    f"features.{name} differs in its number of columns: {found}. "
                    "Give every story the same dimensions, in the same order."
                )
        # One list of names, or one atlas, cannot hold for columns in different orders.
        if self.target_names or len({*map(tuple, self.atlases.values())}) == 1:
            with noting(self._problems):
                check_same_names({k: v for own in self._headers.values() for k, v in own.items()})
        sizes = pd.DataFrame(rows, columns=COLUMNS.split())
        for subject, own in sizes.groupby("subject"):
            self._subject(subject, own.set_index("story"))
        order = {subject: place for place, subject in enumerate(self.scans)}
        sizes = sizes.sort_values("subject", key=lambda names: names.map(order), kind="stable")
        return sizes, self._problems

    def _story(self, story: str) -> Iterator[tuple[Any, ...]]:
        times, changed = None, (np.nan, np.nan)
        files = (own[story] for own in (self.references, self.words) if story in own)
        for name, file in {str(file): file for file in files}.items():
            with noting(self._problems):
                reading = file.reading()
                times, source = midpoints(reading.words), name
                changed = reading.n_markers, reading.n_placed
                self._passages[story] = name, Passages.of(reading.words.word)
        if story in self.transcripts:
            with noting(self._problems):
                if not read_text(Path(path := self.transcripts[story])).strip():
                    raise InputError(f"{path} is empty. Expected the text that is spoken.")
        seconds = None
        if story in self.audio:
            with noting(self._problems):
                seconds = audio_seconds(self.audio[story])
                if self.hears and times is not None:
                    self._check_audio(self.audio[story], seconds, source, float(times.max()))
        lengths = []
        for subject, scans in self.scans.items():
            if story not in scans:
                continue
            run, at = self.runs[subject][story], None
            heard_for = None if seconds is None else (seconds - run.timing.start) / run.timing.tr
            if times is not None:
                self._rows[subject, story] = at = np.floor(run.timing.in_trs(times)).astype(int)
            with noting(self._problems), open_runs(scan := scans[story]) as runs:
                if at is not None:
                    self._check_orientation(scan, runs[0], at.max() + 1)
                elif heard_for is not None and heard_for < runs[0].shape[1] - sum(scan.trim):
                    self._check_orientation(scan, runs[0], heard_for)
                _, trs, voxels = (repeats := Repeats(scan, runs)).shape
                self._headers[subject][scan.name] = repeats.target_names
                atlas = self._atlas(*self.atlases[subject]) if subject in self.atlases else None
                if self.target_names or atlas:
                    target_names(repeats, self.target_names, atlas)
                _check_size(scan, repeats.shape)
                lengths.append((run.first_row + trs + scan.trim[1], run.first_row == scan.trim[0]))
                check_freedom(repeats.nuisance)
                self._nuisance[subject, story] = repeats.nuisance
                if at is not None:
                    self._check_end(scan, trs, voxels, f"the words in {source} end", at.max() + 1)
                    self._check_pauses(scan, trs, source, at)
                elif heard_for is not None:
                    # Audio may run on in silence, so only its words can show a scan to be short.
                    end = round(min(heard_for, trs))
                    self._check_end(scan, trs, voxels, f"{self.audio[story]} ends", end)
                yield subject, story, *repeats.shape, *_count(at, trs), *changed, repeats.simulated
        for name, paths in self.arrays.items():
            if story in paths and lengths:
                with noting(self._problems):
                    width = _check_features(paths[story], lengths)
                    self._widths[name].setdefault(width, paths[story])

    def _subject(self, subject: str, sizes: pd.DataFrame) -> None:
        problems, demands, n_voxels = self._problems, self.demands[subject], sizes.voxels.iloc[0]
        with noting(problems):
            check_same_names(self._headers[subject])
        if sizes.voxels.nunique() > 1:
            examples = sizes.voxels.drop_duplicates().to_dict()
            advice = TRANSPOSED if sizes.trs.nunique() == 1 else ""
            problems.append(
                f"{subject}'s stories differ in voxels: {examples}. Use one mask. {advice}"
            )
        elif subject in self.masks:
            with noting(self._problems):
                path = self.masks[subject]
                if (n_masked := len(read_mask(path, "nilearn").voxels)) != n_voxels:
                    raise InputError(
                        f"{path} has {n_masked:,} voxels, but {subject}'s responses have "
                        f"{n_voxels:,}. Set dataset.anatomy.mask to the mask that they were cut "
                        "with, or set dataset.anatomy.enabled to false to go without maps."
                    )
        for protocol in demands.protocols if len(sizes) == len(demands.stories) else []:
            with noting(problems, f"{protocol.name} for {subject}: "):
                if sizes.repeats[protocol.test_story] < protocol.least_repeats:
                    raise InputError(
                        f"it needs single repeats of {protocol.test_story}, and there is one "
                        "array only. ds003020 has them from release 2.1.0 on. Get the repeats, set "
                        "dataset.test_story to a repeated story, or remove it from protocols."
                    )
                splits = protocol.split(sizes.trs.to_dict())
                n_rows = len(splits[0].train.index)
                if min(n_rows, n_voxels * demands.decoder_delays) > MAX_RANK:
                    raise InputError(
                        f"a ridge decoder can train on {MAX_RANK:,} TRs, and there are {n_rows:,}. "
                        "Set directions to encoding, or use fewer stories."
                    )
                for split in splits if protocol.held_out else ():
                    self._check_split(subject, split)

    def _check_split(self, subject: str, split: Split) -> None:
        story, tested = split.runs[-1].story, split.tested(len(split.runs) - 1)
        if tested is not None:
            nuisance = self._nuisance[subject, story]
            check_freedom({name: np.delete(own, tested, axis=0) for name, own in nuisance.items()})
        if any(run.story not in self._passages for run in split.runs):
            return
        rows = {run.story: self._rows[subject, run.story] for run in split.runs}
        case = (
            split.test.index[0],
            split.test.index[-1],
            *((s, own[0]) for s, own in rows.items()),
        )
        if case in self._passed:
            return
        if heard := heard_in_training(split, {s: self._passages[s][1] for s in rows}, rows):
            others = " and ".join(self._passages[other][0] for other in heard)
            raise InputError(
                f"the test words in {self._passages[story][0]} are largely the same as training "
                f"words in {others}, so even meaningless features would score well. Check the "
                "files. If a story was heard again, give its scans as repeats of one story."
            )
        self._passed.add(case)

    def _check_audio(self, path: str, seconds: float, source: str, last_word: float) -> None:
        if not -1 < seconds - last_word < self.longest_pause:
            raise InputError(
                f"{path} lasts {seconds:.0f} s, and the words in {source} end at {last_word:.0f} "
                "s. Check that both are of the same story, and whole. If the audio runs on "
                "without words, raise dataset.longest_pause."
            )

    def _check_orientation(self, scan: Scan, run: Recording, end: float) -> None:
        """``end`` is the row in which the story ends, after the trim."""

        def fits(n_rows: int) -> bool:
            return self._mismatch(scan, n_rows - sum(scan.trim), end) is None

        _, trs, voxels = run.shape
        if IMAGE.search(scan.name) or not fits(voxels):
            return
        found = f"{scan.name} has {trs} TRs of {voxels} voxels, and the story ends in TR {end:.0f}."
        if not fits(trs):
            advice = "Remove dataset.transpose." if scan.transpose else TRANSPOSED
            raise InputError(f"{found} {advice}")
        if scan.screen and scan.transpose is None and looks_transposed(run.read(slice(None))[0]):
            raise InputError(
                f"{found} Its rows behave as time series do, and its columns do not. {TRANSPOSED} "
                "If it is the right way round, set dataset.transpose to false."
            )

    def _mismatch(self, scan: Scan, trs: int, end: float) -> str | None:
        # What dataset.trim takes off the end was scanned all the same.
        if (late := (end - trs - scan.trim[1]) * scan.tr) > MAX_SECONDS_PAST_SCAN:
            return f"{late:g} s after the scan. {OUT_OF_STEP}"
        if (early := (trs - end) * scan.tr) > self.longest_pause:
            return f"{early:g} s before the scan does. {OUT_OF_STEP} {SILENT}"
        return None

    def _check_end(self, scan: Scan, trs: int, voxels: int, what: str, end: int) -> None:
        if problem := self._mismatch(scan, trs, end):
            raise InputError(
                f"{scan.name} has {trs} TRs of {voxels} voxels, but {what} in TR {end}, {problem}"
            )

    def _check_pauses(self, scan: Scan, trs: int, source: str, at: IntArray) -> None:
        silent = ~np.isin(np.arange(min(trs, int(at.max()))), at)
        for first, last in stretches(silent):
            if (seconds := (last - first) * scan.tr) > self.longest_pause:
                raise InputError(
                    f"{source} has no words for {seconds:g} s, in TRs {first} to {last - 1} of "
                    f"{scan.name}. Add the missing words, or check dataset.start. {SILENT}"
                )


def check_data(**files: Any) -> pd.DataFrame:
    """The sizes that an `Inspection` finds, or one error with all its problems."""
    sizes, problems = Inspection(**files).run()
    if problems:
        raise list_problems("The data cannot be used:", problems)
    return sizes


def _count(at: IntArray | None, trs: int) -> tuple[Any, ...]:
    if at is None:
        return None, None, None
    return ((at >= 0) & (at < trs)).sum(), (at < 0).sum(), (at >= trs).sum()


def _check_size(scan: Scan, shape: tuple[int, ...]) -> None:
    for (name, limit), size in zip(LIMITS.items(), shape, strict=True):
        if size > limit:
            raise InputError(
                f"{scan.name} has {size:,} {name}, and the limit is {limit:,}. Check that its axes "
                "are repeats, TRs and voxels, in that order; or use a mask, or split the story."
            )


def _check_features(path: str, ends: Sequence[tuple[float, bool]]) -> int:
    """Give their width. ``ends`` has each scan's last row, and if it starts with them."""
    shape, n_trs = read_array(path).shape, round(max(ends)[0])
    # Scans that start at other times do not say just how long they should be.
    slack = 0 if all(is_usual for _, is_usual in ends) else SLACK_ROWS
    if (min(ends)[0] - slack if slack else n_trs) <= shape[0] <= n_trs + slack:
        return shape[1]
    advice = "Transpose it." if shape[1] == n_trs else "Give it a row for each TR."
    raise InputError(
        f"{path} has the shape {shape}, but the story's longest scan has {n_trs} TRs from "
        f"dataset.start on, before dataset.trim. {advice}"
    )
