"""Write one subject's scores as NIfTI volumes."""

from pathlib import Path

from lexicortex.anatomy.stored import Anatomy
from lexicortex.evaluation.responses import Responses
from lexicortex.jobs import start_job
from lexicortex.reporting.volumes import write_volumes

job = start_job(globals())
grid, responses = Anatomy.read(job.input.anatomy).grid, Responses(*job.params.responses)
write_volumes(Path(job.output[0]), grid, job.params.cells, responses)
