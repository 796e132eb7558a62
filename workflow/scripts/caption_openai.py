"""Embed one subject's captions through OpenAI's API."""

from functools import partial

from lexicortex.captioning.openai_embeddings import embed_with_openai
from lexicortex.captioning.sides import write_embeddings
from lexicortex.captioning.stimuli import read_stimuli
from lexicortex.jobs import start_job

job = start_job(globals())
embed = partial(embed_with_openai, model=job.params.model, batch_size=job.params.batch_size)
write_embeddings(job.output[0], read_stimuli(job.input.stimuli), embed)
