"""Make up the scenes and captions of a simulation that has no real ones."""

from pathlib import Path

from lexicortex.captioning.scenes import write_scenes
from lexicortex.captioning.simulation import count_images
from lexicortex.jobs import start_job

job = start_job(globals())
n_images = count_images(job.params.files, job.params.test_images)
write_scenes(Path(job.input[0]), job.output[0], job.output[1], n_images, job.params.seed)
