"""Extract one representation of one model, for every story."""

import json
from pathlib import Path

from lexicortex.features.cache import extract_features
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.jobs import start_job
from lexicortex.stimulus import Timing, read_words

job = start_job(globals())
timing, lowercase = Timing(**job.params.timing), job.params.lowercase
extract_features(
    job.output[0],
    Checkpoint(**json.loads(Path(job.input.checkpoint).read_bytes())),
    job.wildcards.representation,
    {s: timing.bin(read_words(path, lowercase=lowercase)) for s, path in job.params.words.items()},
    cache=Path("resources/features"),
    dtype=job.params.dtype,
)
