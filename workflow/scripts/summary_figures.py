"""Draw the scores against lag, and the held-out scores against their controls."""

from pathlib import Path

from lexicortex.evaluation.contrasts import read_tests
from lexicortex.evaluation.scores import read_scores
from lexicortex.jobs import start_job
from lexicortex.reporting.heldout import comparisons
from lexicortex.reporting.heldout_figure import plot_heldout
from lexicortex.reporting.lag_figure import plot_lags
from lexicortex.tsv import read_tsv

job = start_job(globals())
folder, scores = Path(job.output[0]).parent, read_scores(job.input.scores)
lags = {s: (read_tsv(a, ()), read_tsv(b, ["story"])) for s, (a, b) in job.params.lags.items()}
plot_lags(folder / "lags", lags)
for protocol in job.params.protocols:
    shown = list(comparisons(scores[scores.protocol == protocol], read_tests(job.input.tests)))
    plot_heldout(folder / protocol, shown, job.params.unit, scores.simulated.any())
