"""Compare Whisper's drafts with the corrected or given words."""

from lexicortex.datasets.word_files import WordFiles
from lexicortex.jobs import start_job
from lexicortex.reporting.transcript_table import transcript_table
from lexicortex.stimulus import Timing

job = start_job(globals())
stories = {story: WordFiles(**files) for story, files in job.params.stories.items()}
timings = {story: Timing(**timing) for story, timing in job.params.timing.items()}
table = transcript_table(stories, timings, synthesised=job.params.synthesised)
table.save(job.output[0].removesuffix(".tsv"))
