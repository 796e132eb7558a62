"""The jobs that work out a baseline or read a user's own features, and list what was not found."""

from collections.abc import Mapping
from pathlib import Path

from lexicortex.features.measure import Measure, write_measures
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job, Summary, table_files


class MeasureFeatures(Job):
    writes = ("measures/{model}.h5", "measures/{model}.tsv")
    priority = 3

    model: str
    measure: Measure

    def run(self) -> None:
        import pandas as pd

        from lexicortex.storage.tsv import write_tsv

        rows = write_measures(self.output, self.measure)
        columns = ["story", "source", "words", "not_found", "examples"]
        write_tsv(pd.DataFrame(rows, columns=columns), self.outputs[1])

    def needs(self) -> needs.Needs:
        return needs.measuring(self.inputs)


class CoverageTable(Summary):
    writes = table_files(["coverage"])

    counts: Mapping[str, Path]

    def run(self) -> None:
        from lexicortex.reporting.coverage import coverage_table

        coverage_table(self.counts).save(self.stem)
