"""Extract one representation of one model, for every story."""

import json
from pathlib import Path

from lexicortex.features.cache import extract_features
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.jobs import start_job
from lexicortex.stimulus import Timing, read_words

job = start_job(globals())
bins = {
    story: Timing(**job.params.timing[story]).bin(read_words(path, lowercase=job.params.lowercase))
    for story, path in job.params.words.items()
}
extract_features(
    job.output[0],
    Checkpoint(**json.loads(Path(job.input.checkpoint).read_bytes())),
    job.wildcards.representation,
    bins,
    cache=Path("resources/features"),
    dtype=job.params.dtype,
)
