"""Write the tables of scores, one for each mapping, direction and protocol."""

from pathlib import Path

from lexicortex.evaluation.scores import read_scores
from lexicortex.jobs import start_job
from lexicortex.reporting.score_tables import score_table

job = start_job(globals())
scores, folder = read_scores(job.input[0]), Path(job.output[0]).parent
for name, (mapping, direction, protocol) in job.params.tables.items():
    table = score_table(scores, mapping, direction, protocol, job.params.ev_threshold)
    table.save(folder / name)
