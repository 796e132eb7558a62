"""Download what one representation needs of a model, and record where it lies."""

import json
from dataclasses import asdict

from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.files import write_text
from lexicortex.jobs import start_job

job = start_job(globals())
checkpoint = fetch_checkpoint(
    job.params.id,
    job.params.revision,
    table_only=job.params.table_only,
    mirror=job.config.get("mirror"),
)
write_text(job.output[0], json.dumps(asdict(checkpoint), indent=2) + "\n")
