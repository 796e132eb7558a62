"""Draw each subject's EV across the brain."""

from lexicortex.evaluation.responses import Responses
from lexicortex.jobs import start_job
from lexicortex.reporting.maps import plot_ev_map

job = start_job(globals())
subjects = {subject: Responses(*job.params.responses[subject]) for subject in job.params.anatomy}
plot_ev_map(job.output[0].removesuffix(".png"), subjects, job.params.anatomy)
