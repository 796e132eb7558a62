"""Record the config that was run, with every default filled in."""

from pathlib import Path

import yaml

from lexicortex.jobs import start_job

job = start_job(globals())
text = yaml.safe_dump(job.params.study, sort_keys=False, allow_unicode=True)
Path(job.output[0]).write_text(text, encoding="utf-8")
