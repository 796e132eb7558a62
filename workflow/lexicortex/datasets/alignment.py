"""Where each subject's rows lie in each story."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from lexicortex.datasets.finder import Finder
from lexicortex.datasets.fmriprep import events_file
from lexicortex.datasets.patterns import only_match
from lexicortex.datasets.run import Cut, Run
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.sidecars import sampling_delay
from lexicortex.errors import InputError
from lexicortex.errors.presence import check_fetched
from lexicortex.stimulus.timing import Timing

if TYPE_CHECKING:  # it needs pandas, which most plans do without
    from lexicortex.datasets.onsets import RunTable

MAX_SAMPLING_SPREAD = 0.25
SAME_MOMENT = 0.05
"""Repeats that are nearer in time than this share of a TR are not interpolated."""


class Aligner:
    """``read`` lists the tables that it has taken onsets from."""

    def __init__(self, finder: Finder) -> None:
        self._dataset, self.read = finder.dataset, list[str]()

    def align(
        self, subject: str, story: str, scan: Scan, repeats: Sequence[str]
    ) -> tuple[Scan, Run]:
        """Cut a scan's repeats to the stretch of the story that they all cover."""
        dataset, tr = self._dataset, self._dataset.tr
        each = zip(scan.runs, repeats, strict=True)
        cuts = [self._cut(subject, story, repeat, Path(files[0])) for files, repeat in each]
        latest = max(cuts, key=lambda own: own.start + own.trim[0] * tr)
        kept = latest.start + latest.trim[0] * tr
        firsts = [(kept - own.start) / tr for own in cuts]
        firsts = [round(own) if abs(own - round(own)) < SAME_MOMENT else own for own in firsts]
        ends = [(first, own.trim[1]) for first, own in zip(firsts, cuts, strict=True)]
        scan = replace(scan, trim=latest.trim, trims=ends if len(set(ends)) > 1 else ())
        timing = Timing(tr, round(kept + self._delay(scan), 6))
        return scan, Run(subject, story, timing, round((kept - dataset.start_of(story)) / tr, 6))

    def grid(self, story: str, runs: Iterable[Run]) -> Timing:
        """The TRs that a story's words are put in, once for all its runs.

        They are those of the config's own timing if any run has that, so a subject who differs
        changes nothing for the others. Otherwise they are in step with as many runs as can be.
        """
        tr, skipped, runs = self._dataset.tr, self._dataset.trim_of(story)[0], list(runs)
        if usual := [run.timing for run in runs if run.first_row == skipped]:
            return Counter(usual).most_common(1)[0][0]
        phases = Counter(round(round(run.timing.start / tr, 6) % 1 * tr, 6) for run in runs)
        return Timing(tr, min(phases, key=lambda own: (-phases[own], own), default=0))

    @cached_property
    def _table(self) -> RunTable:
        from lexicortex.datasets.onsets import RunTable

        return RunTable(self._reading(Path(str(self._dataset.runs))))

    def _reading(self, path: Path) -> Path:
        check_fetched(path)
        self.read.append(str(path))
        return path

    def _cut(self, subject: str, story: str, repeat: str, file: Path) -> Cut:
        dataset = self._dataset
        cut = Cut(dataset.start_of(story, subject), dataset.trim_of(story, subject))
        if own := dataset.events:
            from lexicortex.datasets.onsets import event_onset

            path = only_match(own.path.format(subject=subject, story=story, repeat=repeat))
            path = self._reading(events_file(path, file) if path.is_dir() else path)
            cut = cut._replace(start=-event_onset(path, story, own.trial_type))
        if dataset.runs:
            needs_start = not (own or dataset.gives_start(story, subject))
            cut = self._table.cut(subject, story, repeat, cut, needs_start=needs_start)
        return cut

    def _delay(self, scan: Scan) -> float:
        delays = {files[0]: sampling_delay(files[0], self._dataset.tr) for files in scan.runs}
        early, late = (pick(delays, key=delays.__getitem__) for pick in (min, max))
        if (spread := delays[late] - delays[early]) > MAX_SAMPLING_SPREAD:
            raise InputError(
                f"{early} and {late} are {spread:g} s apart in StartTime or DelayTime. "
                "Correct slice timing in the same way for all of a subject's repeats."
            )
        return median(delays.values())
