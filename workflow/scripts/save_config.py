"""Record the config that was run, with every default filled in."""

import yaml

from lexicortex.files import write_text
from lexicortex.jobs import start_job

job = start_job(globals())
write_text(job.output[0], yaml.safe_dump(job.params.study, sort_keys=False, allow_unicode=True))
