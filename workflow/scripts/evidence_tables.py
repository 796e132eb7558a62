"""Write one held-out protocol's intervals, paired tests, partitions and identification."""

from pathlib import Path

from lexicortex.evaluation.contrasts import read_tests
from lexicortex.evaluation.scores import read_scores
from lexicortex.jobs import start_job
from lexicortex.reporting.evidence_tables import (
    identification_table,
    interval_table,
    paired_table,
    partition_table,
)

job = start_job(globals())
folder = Path(job.output[0]).parent
all_scores, all_tests = read_scores(job.input.scores), read_tests(job.input.tests)
for name, (kind, protocol) in job.params.tables.items():
    scores, tests = (rows[rows.protocol == protocol] for rows in (all_scores, all_tests))
    match kind:
        case "intervals":
            table = interval_table(scores, job.params.fdr)
        case "paired":
            table = paired_table(tests)
        case "partition":
            table = partition_table(tests)
        case _:
            table = identification_table(scores, job.params.segment)
    table.save(folder / name)
