"""Check that the words and the scans belong together, and list their sizes."""

from lexicortex.evaluation.checks import check_data
from lexicortex.jobs import start_job
from lexicortex.tsv import write_tsv

job = start_job(globals())
write_tsv(check_data(**job.params.files), job.output[0])
