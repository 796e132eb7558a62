"""Write one subject's scores as NIfTI volumes."""

from pathlib import Path

import pandas as pd

from lexicortex.anatomy.stored import Anatomy
from lexicortex.evaluation.responses import Responses
from lexicortex.jobs import start_job
from lexicortex.records import Record, remove_views
from lexicortex.reporting.volumes import write_volumes
from lexicortex.tsv import write_tsv

job = start_job(globals())
grid, responses = Anatomy.read(job.input.anatomy).grid, Responses(*job.params.responses)
folder = Path(job.output[0]).parent
remove_views(folder)
paths = list(write_volumes(folder, grid, job.params.cells, responses))
Record().write(paths)
write_tsv(pd.DataFrame({"path": [str(own.relative_to(folder)) for own in paths]}), job.output[0])
