"""Reduce one subject's responses to averages and reliabilities."""

from lexicortex.evaluation.responses import prepare_responses
from lexicortex.jobs import start_job

job = start_job(globals())
prepare_responses(job.output[0], job.params.files, job.params.checksums)
