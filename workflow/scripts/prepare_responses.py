"""Reduce one subject's responses to averages and reliabilities."""

from lexicortex.evaluation.responses import prepare_responses
from lexicortex.jobs import start_job

job = start_job(snakemake)
prepare_responses(job.output[0], job.params.files, job.params.checksums)
