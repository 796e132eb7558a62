"""Caption one subject's test images with every system and control."""

from lexicortex.captioning.captioner import Captioner
from lexicortex.captioning.sides import load_side
from lexicortex.captioning.stimuli import SPLITS
from lexicortex.captioning.testing import caption_test_images
from lexicortex.jobs import start_job
from lexicortex.storage import create_stored
from lexicortex.tsv import write_tsv

job = start_job(globals())
files = job.input.stimuli, job.input.responses, job.input.embeddings
training, validation, test = (load_side(side, *files) for side in SPLITS)
models = {system: Captioner.load(job.input[system]) for system in job.params.systems}
captions, perplexity = caption_test_images(models, training, validation, test, job.params.seed)
write_tsv(captions, job.output.captions)
with create_stored(job.output.predictions, "caption_predictions") as file:
    file["images"] = test.images
    file.create_group("perplexity").attrs.update(perplexity)
    for system in ("paper", "improved"):
        model = models[system]
        file[f"embeddings/{system}"] = model.centre + model.spread * model.encode(test.responses)
