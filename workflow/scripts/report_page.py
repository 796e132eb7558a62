"""Put the study's tables, figures and provenance on one page."""

from pathlib import Path

from lexicortex.files import write_text
from lexicortex.jobs import start_job
from lexicortex.reporting.page import render_report
from lexicortex.settings import parse_study

job = start_job(globals())
page = Path(job.output[0])
made = [Path(path).relative_to(page.parent).as_posix() for path in job.input.results]
write_text(page, render_report(page.parent, parse_study(job.params.study), made))
