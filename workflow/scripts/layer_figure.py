"""Draw the score of each layer that a fit chose among."""

from lexicortex.evaluation.fits import read_fit
from lexicortex.jobs import start_job
from lexicortex.reporting.layer_figure import plot_layers

job = start_job(globals())
plot_layers(job.output[0].removesuffix(".png"), map(read_fit, job.params.order), job.params.unit)
