"""Train one system for one subject, and choose its search on the validation images."""

from lexicortex.captioning.sides import load_side
from lexicortex.captioning.systems import train_system
from lexicortex.jobs import start_job
from lexicortex.settings.captioning import Captioning
from lexicortex.tsv import write_tsv

job = start_job(globals())
training, validation = (load_side(side, **job.input) for side in ("train", "validation"))
settings = Captioning(**job.params.settings)
model, searches = train_system(
    job.wildcards.system, training, validation, settings, job.params.seed
)
model.save(job.output.model)
write_tsv(searches, job.output.searches)
