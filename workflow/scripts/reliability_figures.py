"""Draw Figures 1 and 2."""

from pathlib import Path

from lexicortex.evaluation.responses import Responses
from lexicortex.jobs import start_job
from lexicortex.reporting.reliability_figures import plot_ev, plot_repeats

job = start_job(globals())
folder = Path(job.output[0]).parent
subjects = {subject: Responses(*opened) for subject, opened in job.params.responses.items()}
plot_repeats(folder / "figure1", subjects, job.params.tr)
plot_ev(folder / "figure2", subjects, job.params.ev_threshold)
