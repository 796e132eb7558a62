"""Transcribe one story's audio, or time the words of its transcript."""

import json
from pathlib import Path

from lexicortex.delimited import read_text
from lexicortex.jobs import start_job
from lexicortex.speech.transcription import transcribe
from lexicortex.stimulus.whisper_json import write_whisper_json

job = start_job(globals())
words = transcribe(
    job.input.audio,
    json.loads(Path(job.input.checkpoint).read_bytes())["folder"],
    language=job.params.language,
    transcript=read_text(Path(job.input.transcript)) if job.input.transcript else None,
)
write_whisper_json(words, job.output[0])
