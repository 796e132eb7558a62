"""Fit and score plain or banded ridge for one subject, feature set, direction and protocol."""

from collections.abc import Sequence

from lexicortex.evaluation.running import run_fit
from lexicortex.jobs import start_job
from lexicortex.models.banded_ridge import BandedRidge
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.models.devices import NUMPY, cuda_if_any

job = start_job(globals())
paper = job.wildcards.protocol == "repeat_split"
# The brain follows the word, so a decoder looks ahead. The paper's looks back, as its encoder does.
looks_ahead = job.wildcards.direction == "decoding" and not paper
delays = [-delay if looks_ahead else delay for delay in job.params.delays]
device = cuda_if_any() if job.resources.get("gpu_turns") else NUMPY


def make_mapping(widths: Sequence[int]) -> BandedRidge | DelayedRidge:
    if job.params.bands is None:
        return DelayedRidge(delays, job.params.alphas, device)
    return BandedRidge(widths, delays, job.params.alphas, device=device, **job.params.bands)


run_fit(
    job.output[0],
    job.input.responses,
    dict(job.wildcards.items()),
    make_mapping,
    standardize=not paper,
    **job.params.fit,
)
