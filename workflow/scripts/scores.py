"""Gather every fit's mean scores in one long table."""

from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.scores import mean_scores
from lexicortex.jobs import start_job
from lexicortex.tsv import write_tsv

job = start_job(globals())
write_tsv(mean_scores(map(read_fit, job.params.order), job.params.ev_threshold), job.output[0])
