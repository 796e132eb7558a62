"""Write Whisper's words as a table and a TextGrid, for a person to correct."""

from pathlib import Path

from lexicortex.datasets.drafts import record_drafts
from lexicortex.jobs import start_job
from lexicortex.stimulus.textgrid import write_textgrid
from lexicortex.stimulus.whisper_json import read_whisper_json
from lexicortex.tsv import write_tsv

job = start_job(globals())
table, textgrid, record = map(Path, job.output)
words = read_whisper_json(Path(job.input[0]))
write_tsv(words, table)
write_textgrid(words, textgrid)
record_drafts([table, textgrid], record)
