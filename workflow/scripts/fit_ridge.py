"""Fit and score ridge regression for one subject, feature set, direction and protocol."""

from lexicortex.evaluation.fits import run_fit
from lexicortex.jobs import start_job
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.models.devices import NUMPY, cuda_if_any

job = start_job(globals())
paper = job.wildcards.protocol == "repeat_split"
# The brain follows the word, so a decoder looks ahead. The paper's looks back, as its encoder does.
looks_ahead = job.wildcards.direction == "decoding" and not paper
delays = [-delay if looks_ahead else delay for delay in job.params.delays]
device = cuda_if_any() if job.resources.get("gpu_turns") else NUMPY
run_fit(
    job.output[0],
    job.input.responses,
    {**job.wildcards, "mapping": "ridge"},
    lambda: DelayedRidge(delays, job.params.alphas, device),
    standardize=not paper,
    **job.params.fit,
)
