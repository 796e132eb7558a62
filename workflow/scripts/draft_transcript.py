"""Write Whisper's words as a table and a TextGrid, for a person to correct."""

from pathlib import Path

from lexicortex.jobs import start_job
from lexicortex.stimulus.drafts import write_drafts
from lexicortex.stimulus.whisper_json import read_whisper_json

job = start_job(globals())
write_drafts(read_whisper_json(Path(job.input[0])), *map(Path, job.output))
