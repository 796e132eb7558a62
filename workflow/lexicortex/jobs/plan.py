"""The jobs of a study, and which of them are due."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from lexicortex.errors import InputError, suggest
from lexicortex.jobs.job import Job
from lexicortex.storage.records import VIEWS, Audit, remove_views

STAGES = {
    "features": ("extract_features", "import_features", "measure_features"),
    "transcripts": ("draft_transcript",),
}
"""Targets that stand for all the jobs of some rules."""


def execute_due(jobs: Iterable[Job]) -> None:
    """Run those that are stale or lack an output when their turn comes."""
    from lexicortex.evaluation.running import sharing_inputs

    with sharing_inputs():
        for job in jobs:
            is_whole = all(map(Path.exists, job.outputs))
            if not is_whole or Audit().why_stale(job.outputs, job.inputs, job.settings, job.code):
                job.execute()


class Plan(Sequence[Job]):
    """Each job comes after those that make its inputs. Paths count from the study's folder.

    Attributes
    ----------
    targets : the files that a run is for, unless it is given others
    on_request : jobs that run only when their file is asked for
    """

    def __init__(self, results: str) -> None:
        self.results = results
        self.targets: list[Path] = []
        self.on_request: list[Job] = []
        self.producers: dict[Path, Job] = {}
        self._jobs: list[Job] = []

    def __getitem__(self, index: Any) -> Any:
        return self._jobs[index]

    def __iter__(self) -> Iterator[Job]:
        return iter(self._jobs)

    def __len__(self) -> int:
        return len(self._jobs)

    def __repr__(self) -> str:
        return f"<Plan of {len(self)} jobs for {self.results}>"

    def add[Kind: Job](self, job: Kind, *, on_request: bool = False) -> Kind:
        (self.on_request if on_request else self._jobs).append(job)
        self.producers.update(dict.fromkeys(job.outputs, job))
        return job

    def rules(self) -> dict[str, list[Job]]:
        jobs = defaultdict(list)
        for job in (*self, *self.on_request):
            jobs[job.rule].append(job)
        return dict(jobs)

    def resolve(self, target: str | Path) -> list[Path]:
        """The files of a stage or of a rule, or else the one that is named."""
        if Path(target) in self.producers:
            return [Path(target)]
        rules = STAGES.get(str(target), [target])
        files = [path for job in self if job.rule in rules for path in job.outputs]
        if not (files or target in STAGES):
            choices = [*STAGES, *self.rules(), *map(str, self.producers)]
            raise InputError(f"The study does not make {target}. {suggest(target, choices)}")
        return files

    def stale(self, jobs: Iterable[Job]) -> dict[Job, str]:
        """Those whose outputs are not what they would make now, each with the reason."""
        audit = Audit()
        why = {j: audit.why_stale(j.outputs, j.inputs, j.settings, j.code) for j in jobs}
        return {job: reason for job, reason in why.items() if reason}

    def behind(self, files: Iterable[Path]) -> list[Job]:
        """The jobs that make some files, and all that those depend on."""
        found, waiting = set(), list(files)
        while waiting:
            if (job := self.producers.get(waiting.pop())) and job not in found:
                found.add(job)
                waiting += job.inputs
        return [job for job in (*self, *self.on_request) if job in found]

    def due(self, *targets: str | Path) -> list[Job]:
        """What a run would start. A deleted file is made again only if it is needed."""
        files = [path for own in targets for path in self.resolve(own)] if targets else self.targets
        jobs, readers = self.behind(files), defaultdict(list)
        for job in jobs:
            for path in job.inputs:
                readers[path].append(job)

        def remakers(paths: Iterable[Path]) -> list[Job]:
            return [self.producers[p] for p in paths if p in self.producers and not p.exists()]

        due, waiting = set(), [*self.stale(jobs), *remakers(files)]
        while waiting:
            if (job := waiting.pop()) not in due:
                due.add(job)
                waiting += [*remakers(job.inputs), *(j for p in job.outputs for j in readers[p])]
        return [job for job in jobs if job in due]

    def remove_leftovers(self) -> None:
        """Remove the tables, figures and volumes that the study no longer makes."""
        asked = {job for job in self.on_request if job.output.exists()}
        kept = {path for job in (*self, *asked - {*self.stale(asked)}) for path in job.outputs}
        kept |= {path.parent for path in kept if path.name == "volumes.tsv"}  # it lists its folder
        for view in VIEWS:
            remove_views(Path(self.results, view), kept)
