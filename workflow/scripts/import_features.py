"""Take in features that were made elsewhere, if they are those that this study would make."""

import json
import shutil
from dataclasses import asdict

from lexicortex.features.importing import check_features
from lexicortex.features.recipe import Recipe
from lexicortex.files import whole, write_text
from lexicortex.jobs import start_job

job = start_job(globals())
recipe = Recipe(**job.params.recipe)
stimuli = recipe.read_stimuli(**job.params.stimuli)
checkpoint = check_features(job.input.features, recipe, stimuli, **job.params.model)
with whole(job.output.features) as partial:
    shutil.copyfile(job.input.features, partial)
write_text(job.output.checkpoint, json.dumps(asdict(checkpoint), indent=2) + "\n")
