"""Caption new responses of one subject with its saved models."""

from lexicortex.captioning.captioner import Captioner
from lexicortex.captioning.new_responses import caption_new_responses
from lexicortex.jobs import start_job
from lexicortex.tsv import write_tsv

job = start_job(globals())
models = {system: Captioner.load(job.input[system]) for system in job.params.systems}
captions = caption_new_responses(job.input.new, models, as_session=job.params.standardize)
write_tsv(captions, job.output[0])
