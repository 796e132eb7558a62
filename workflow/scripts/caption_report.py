"""Put a captioning study's tables, figures and provenance on one page."""

from pathlib import Path

from lexicortex.captioning.page import render_caption_report
from lexicortex.files import write_text
from lexicortex.jobs import start_job
from lexicortex.settings.captioning import CaptionStudy

job = start_job(globals())
page = Path(job.output[0])
study = CaptionStudy(**job.params.study)
write_text(page, render_caption_report(page.parent, study, job.input.models))
