"""The jobs that check the data, and prepare each subject's responses and anatomy."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexicortex.datasets.anatomy import AnatomyFiles, SurfaceFiles
from lexicortex.datasets.run import Run
from lexicortex.datasets.scan import Scan
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job
from lexicortex.stimulus.word_file import WordFile


class CheckData(Job):
    """Check that the words and the scans belong together, and list their sizes."""

    writes = ("data.tsv",)
    priority = 3

    files: Mapping[str, Any]

    def run(self) -> None:
        from lexicortex.evaluation.checks import check_data
        from lexicortex.storage.tsv import write_tsv

        write_tsv(check_data(**self.files), self.output)


class PrepareResponses(Job):
    writes = ("responses/{subject}.h5",)
    priority, batch = 3, "prepare"

    subject: str
    scans: Mapping[str, Scan]

    def run(self) -> None:
        from lexicortex.evaluation.preparation import prepare_responses

        prepare_responses(self.output, self.scans)

    def needs(self) -> needs.Needs:
        return needs.reading(self.inputs)


class NameTargets(Job):
    """List what each column of the responses is called. No fit depends on it."""

    writes = ("targets/{subject}.tsv",)
    priority, batch = 1, "prepare"

    subject: str
    scans: Mapping[str, Scan]
    given: Path | Sequence[str] | None
    atlas: Sequence[Path] = ()

    def run(self) -> None:
        import pandas as pd

        from lexicortex.datasets.target_names import name_targets
        from lexicortex.storage.tsv import write_tsv

        names = name_targets(self.scans.values(), self.given, [*map(str, self.atlas)])
        write_tsv(pd.DataFrame({"column": range(len(names)), "name": names}), self.output)

    def needs(self) -> needs.Needs:
        return needs.reading(self.inputs)


class PrepareAnatomy(Job):
    writes = ("anatomy/{owner}.h5",)
    priority = 3

    owner: str
    files: AnatomyFiles | SurfaceFiles
    subject: str | None = None

    def run(self) -> None:
        from lexicortex.anatomy.preparation import prepare_anatomy
        from lexicortex.anatomy.standard import standard_anatomy

        own = self.files
        anatomy = standard_anatomy(own) if isinstance(own, SurfaceFiles) else prepare_anatomy(own)
        anatomy.write(self.output)

    @property
    def batch(self) -> str | None:
        return None if getattr(self.files, "pycortex", None) else "prepare"

    def needs(self) -> needs.Needs:
        return needs.Needs(mem_mb=2500, minutes=15)


class LagScores(Job):
    """Score word rate against the responses at each lag, and warn if it is out of time."""

    writes = ("lags/{subject}.tsv", "lags/stories/{subject}.tsv")
    priority, batch = 1, "prepare"

    subject: str
    responses: Path
    words: Mapping[str, WordFile]
    runs: Sequence[Run]

    def run(self) -> None:
        from lexicortex.evaluation.lags import find_peak, lag_scores, lag_warnings, story_peaks
        from lexicortex.evaluation.responses import Responses
        from lexicortex.storage.tsv import write_tsv

        words = {story: own.read() for story, own in self.words.items()}
        timings = {run.story: run.timing for run in self.runs}
        pooled, by_story = lag_scores(Responses(self.responses), words, timings)
        write_tsv(pooled, self.outputs[0])
        write_tsv(by_story, self.outputs[1])
        for warning in lag_warnings(self.subject, find_peak(pooled), story_peaks(by_story)):
            print(f"\nWarning: {warning}\n", file=sys.stderr)
