"""Write the tables of a captioning study."""

from pathlib import Path

from lexicortex.captioning.scores import read_caption_scores
from lexicortex.captioning.tables import brainhub_table, difference_table, table_one
from lexicortex.jobs import start_job

job = start_job(globals())
scores, each = read_caption_scores(job.input.scores), read_caption_scores(job.input.images)
folder = Path(job.output[0]).parent
table_one(scores).save(folder / "table1")
brainhub_table(scores).save(folder / "brainhub")
difference_table(each).save(folder / "differences")
