"""The jobs that set listeners beside each other, and test the group."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexicortex.datasets.run import Run
from lexicortex.evaluation.fits import FitLabels
from lexicortex.evaluation.targets import Targets
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job, Summary
from lexicortex.statistics.pairs import Contrast


class CompareListeners(Job):
    """Inter-subject correlation, and a warning for each run that is late or moved much."""

    writes = ("listeners.tsv", "isc.h5")
    priority = 1

    runs: Sequence[Run]
    targets: Targets
    motion: Mapping[str, Mapping[str, Sequence[Path]]]
    high_motion: float

    def run(self) -> None:
        from lexicortex.evaluation.listeners import compare_listeners, flag_warnings
        from lexicortex.storage.tsv import write_tsv

        who = self.targets.responses, self.targets.places()
        table = compare_listeners(self.outputs[1], self.runs, *who, self.motion, self.high_motion)
        write_tsv(table, self.output)
        for warning in flag_warnings(table):
            print(f"Warning: {warning} It stays in the study as it is.", file=sys.stderr)

    def needs(self) -> needs.Needs:
        return needs.comparing(self.targets.responses.values())


class GroupScores(Summary):
    """The group's table, and each subject's contrasts in each region."""

    writes = ("group.tsv", "region_contrasts.tsv")

    scores: Path
    cells: Mapping[FitLabels, Sequence[Path]]
    protocols: Sequence[str]
    contrasts: Sequence[Contrast]
    targets: Targets
    isc: Path | None
    ev_threshold: float
    fdr: float

    def run(self) -> None:
        import pandas as pd

        from lexicortex.evaluation.group import RESULTS, WITHIN, Group, Listener, group_table
        from lexicortex.evaluation.scores import read_scores
        from lexicortex.storage.tsv import write_tsv

        scores = read_scores(self.scores)
        regions = {subject: self.targets.regions(subject) for subject in self.targets.responses}
        cells = defaultdict[Any, dict[FitLabels, Sequence[Path]]](dict)
        for labels, paths in self.cells.items():
            cells[labels.protocol, labels.subject][labels] = paths
        groups = [
            Group(
                [Listener(cells[name, s], regions[s], self.isc) for s in regions],
                self.contrasts,
                self.ev_threshold,
            )
            for name in self.protocols
        ]
        write_tsv(
            group_table([own for g in groups for own in g.rows], scores, self.fdr), self.output
        )
        within = [own for g in groups for own in g.within] or [
            pd.DataFrame(columns=WITHIN + RESULTS)
        ]
        write_tsv(pd.concat(within).assign(simulated=scores.simulated.any()), self.outputs[1])
