"""Simulate one subject's responses to one story."""

from lexicortex.datasets.simulation import simulate_recording
from lexicortex.jobs import start_job
from lexicortex.stimulus import Timing, read_words

job = start_job(globals())
simulate_recording(
    job.output[0],
    read_words(job.input[0]),
    Timing(**job.params.timing),
    subject=job.wildcards.subject,
    story=job.wildcards.story,
    voxels=job.params.voxels,
    repeats=job.params.repeats,
    seed=job.params.seed,
)
