"""Embed one subject's captions with a local model."""

from lexicortex.captioning.embedding_cache import local_embedder
from lexicortex.captioning.sides import write_embeddings
from lexicortex.captioning.stimuli import read_stimuli
from lexicortex.jobs import start_job

job = start_job(globals())
write_embeddings(job.output[0], read_stimuli(job.input.stimuli), local_embedder(job.input.model))
