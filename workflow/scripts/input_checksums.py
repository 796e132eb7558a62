"""List the size and checksum of every input file."""

from lexicortex.jobs import start_job
from lexicortex.reporting.provenance import input_checksums
from lexicortex.tsv import write_tsv

job = start_job(globals())
write_tsv(input_checksums(job.params.paths), job.output[0])
