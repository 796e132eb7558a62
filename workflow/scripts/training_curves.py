"""Draw the training and validation curves of one subject's BiLSTM fits."""

from lexicortex.evaluation.fits import read_fit
from lexicortex.jobs import start_job
from lexicortex.reporting.curves import plot_curves

job = start_job(globals())
plot_curves(job.output[0].removesuffix(".png"), map(read_fit, job.params.order))
