"""Simulate every subject's betas, in NSD's layout."""

from lexicortex.captioning.embedding_cache import local_embedder
from lexicortex.captioning.simulation import simulate_study
from lexicortex.jobs import start_job

job = start_job(globals())
simulate_study(job.params.files, local_embedder(job.input.model), **job.params.simulation)
