"""Gather every fit's mean scores in one long table, and the tests between them in another."""

from lexicortex.evaluation.contrasts import contrast_scores
from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.scores import mean_scores
from lexicortex.jobs import start_job
from lexicortex.tsv import write_tsv

job = start_job(globals())
scores = mean_scores(map(read_fit, job.params.order), job.params.ev_threshold, job.params.fdr)
write_tsv(scores.drop(columns="errors"), job.output.scores)
write_tsv(contrast_scores(scores), job.output.tests)
