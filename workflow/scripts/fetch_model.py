"""Download what one representation needs of a model, and record where it lies."""

import json
from dataclasses import asdict
from pathlib import Path

from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.jobs import start_job

job = start_job(globals())
checkpoint = fetch_checkpoint(
    job.params.id,
    job.params.revision,
    table_only=job.params.table_only,
    mirror=job.config.get("mirror"),
)
Path(job.output[0]).write_text(json.dumps(asdict(checkpoint), indent=2) + "\n")
