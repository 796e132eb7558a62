"""Set the study's scores beside the values that the paper quotes."""

from lexicortex.evaluation.scores import read_scores
from lexicortex.jobs import start_job
from lexicortex.reporting.published import published_table
from lexicortex.settings import parse_study

job = start_job(globals())
study = parse_study(job.params.study)
table = published_table(read_scores(job.input.scores), job.input.quoted, study)
table.save(job.output[0].removesuffix(".tsv"))
