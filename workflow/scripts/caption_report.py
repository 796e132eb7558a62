"""Put a captioning study's tables, figures and provenance on one page."""

from pathlib import Path

from lexicortex.captioning.page import render_caption_report
from lexicortex.jobs import start_job
from lexicortex.settings.captioning import CaptionStudy

job = start_job(globals())
page = Path(job.output[0])
text = render_caption_report(page.parent, CaptionStudy(**job.params.study), job.input.models)
page.write_text(text, encoding="utf-8")
