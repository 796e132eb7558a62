"""A large group's small jobs, put together so that a scheduler starts few processes.

Snakemake deletes a job's outputs before it runs. So it sees of a batch only a list of its files,
and the batch itself passes over the jobs that are current.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import field
from functools import cached_property
from pathlib import Path

from lexicortex.hardware.needs import NUMPY_MB, Needs
from lexicortex.jobs.job import Job
from lexicortex.jobs.plan import Plan, execute_due
from lexicortex.storage.atomic import write_text

FEWEST_SUBJECTS, FEWEST_BATCHES, MOST_IN_A_BATCH = 8, 4, 75
SHARED_MB = 1000


class Batch(Job):
    """The jobs of one stage, for some subjects."""

    writes = ("batches/{name}.txt",)
    follows_code = False

    name: str
    members: Sequence[Job] = field(compare=False, repr=False)

    def execute(self) -> None:
        execute_due(self.members)
        write_text(self.output, "".join(f"{p}\n" for job in self.members for p in job.outputs))

    @property
    def inputs(self) -> list[Path]:
        made = {path for job in self.members for path in job.outputs}
        return [*dict.fromkeys(p for job in self.members for p in job.inputs if p not in made)]

    def needs(self) -> Needs:
        return self._needs

    def threads(self, cores: int) -> int:
        return max(job.threads(cores) for job in self.members)

    @cached_property
    def _needs(self) -> Needs:
        """By the first subject's jobs, without the ten minutes that each allows for its start."""
        own = [job for job in self.members if job.listener == self.members[0].listener]
        each = [job.needs() for job in own if type(job).needs is not Job.needs]
        minutes = sum(max(one.minutes - 10, 0) for one in each) / len(own) + 0.1
        memory = max((one.mem_mb for one in each), default=NUMPY_MB)
        return Needs(memory + SHARED_MB, 15 + minutes * len(self.members))


class Schedule(Plan):
    """A plan as a scheduler sees it."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.results)
        self._plan, self._listed_in = plan, dict[Path, Path]()
        for name, members in _batches(plan).items():
            listing = self.add(Batch(plan.results, name, members)).output
            self._listed_in |= {path: listing for job in members for path in job.outputs}
        for job in (job for job in plan if job.output not in self._listed_in):
            self.add(job)
        for job in plan.on_request:
            self.add(job, on_request=True)
        self.targets = self.seen(plan.targets)

    def seen(self, paths: Iterable[Path]) -> list[Path]:
        """With its batch's list in place of each file of a batch."""
        return [*dict.fromkeys(self._listed_in.get(path, path) for path in paths)]

    def stale(self, jobs: Iterable[Job]) -> dict[Job, str]:
        batches = [job for job in jobs if isinstance(job, Batch)]
        due = {job.output for job in self._plan.due()} if batches else set()
        waiting = [own for own in batches if any(job.output in due for job in own.members)]
        others = super().stale(job for job in jobs if not isinstance(job, Batch))
        return others | dict.fromkeys(waiting, "some of its jobs are due")


def _batches(plan: Plan) -> dict[str, list[Job]]:
    subjects = [*dict.fromkeys(job.listener for job in plan if job.listener)]
    if len(subjects) < FEWEST_SUBJECTS:
        return {}
    # A job by itself would run again whenever a batch that it reads from does.
    alone = {path for job in plan if job.listener and not job.batch for path in job.inputs}
    n_batches = max(FEWEST_BATCHES, 2 * -(-len(subjects) // (2 * MOST_IN_A_BATCH)))
    numbers = {s: 1 + place * n_batches // len(subjects) for place, s in enumerate(subjects)}
    batches, apart = defaultdict(list), set[Path]()
    for job in reversed(plan):
        if job.batch and job.listener and not {*job.outputs} & (alone | apart):
            batches[f"{job.batch}-{numbers[job.listener]}"].append(job)
        elif job.listener:
            apart.update(job.inputs)
    return {name: members[::-1] for name, members in sorted(batches.items())}
