"""Simulate one subject's responses to one story."""

from lexicortex.anatomy.simulation import hub_distance
from lexicortex.datasets.grid import read_mask
from lexicortex.datasets.simulation import simulate_recording
from lexicortex.jobs import start_job
from lexicortex.stimulus import Timing, read_words

job = start_job(globals())
simulate_recording(
    job.output[0],
    read_words(job.input.words),
    Timing(**job.params.timing),
    subject=job.wildcards.subject,
    story=job.wildcards.story,
    distance=hub_distance(read_mask(job.input.mask, "pycortex")),
    repeats=job.params.repeats,
    seed=job.params.seed,
)
