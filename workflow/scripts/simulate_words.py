"""Give a plain text simulated word times."""

from pathlib import Path

from lexicortex.datasets.simulation import pace_words
from lexicortex.jobs import start_job
from lexicortex.stimulus.textgrid import write_textgrid

job = start_job(globals())
write_textgrid(pace_words(Path(job.input[0]).read_text(encoding="utf-8-sig")), job.output[0])
