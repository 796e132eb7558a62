"""Extract one representation of one model, for every story."""

import json
from pathlib import Path

from lexicortex.features.cache import extract_features
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.features.recipe import Recipe
from lexicortex.jobs import start_job

job = start_job(globals())
recipe = Recipe(**job.params.recipe)
extract_features(
    job.output[0],
    Checkpoint(**json.loads(Path(job.input.checkpoint).read_bytes())),
    recipe,
    recipe.read_stimuli(**job.params.stimuli),
    cache=Path("resources/features"),
)
