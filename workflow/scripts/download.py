"""Fetch one file of a public dataset."""

from pathlib import Path

from lexicortex.datasets.downloads import Download, fetch
from lexicortex.jobs import start_job

job = start_job(globals())
# The mirror is not a parameter, because where a verified file came from changes no result.
mirror = job.config.get("mirror")
fetch(Download(**job.params.download), Path(job.output[0]), mirror and Path(mirror).expanduser())
