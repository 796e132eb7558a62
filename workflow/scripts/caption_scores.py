"""Score every subject's captions against the references of the test images."""

from lexicortex.captioning.embedding_cache import local_embedder
from lexicortex.captioning.metrics import Scorer
from lexicortex.captioning.scores import score_study
from lexicortex.jobs import start_job
from lexicortex.tsv import write_tsv

job = start_job(globals())
scorer = Scorer(local_embedder(job.input.model), job.params.model)
scores, each = score_study(job.params.files, scorer)
write_tsv(scores, job.output.scores)
write_tsv(each, job.output.images)
