"""Reduce one subject's responses to averages and reliabilities."""

from lexicortex.datasets.scan import Scan
from lexicortex.evaluation.preparation import prepare_responses
from lexicortex.jobs import start_job

job = start_job(globals())
prepare_responses(job.output[0], {s: Scan(**scan) for s, scan in job.params.scans.items()})
