"""Write one subject's encoding scores by region."""

from lexicortex.anatomy.stored import Anatomy
from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.scores import region_scores
from lexicortex.jobs import start_job
from lexicortex.reporting.region_table import region_table

job = start_job(globals())
regions = Anatomy.read(job.input.anatomy).regions
fits = map(read_fit, job.params.order)
scores = region_scores(fits, regions, job.params.ev_threshold, job.params.fdr)
region_table(scores, **job.params.table).save(job.output[0].removesuffix(".tsv"))
