"""Score word rate against one subject's responses at each lag, and warn if it is out of time."""

import sys

from lexicortex.evaluation.lags import find_peak, lag_scores, lag_warnings, story_peaks
from lexicortex.evaluation.responses import Responses
from lexicortex.jobs import start_job
from lexicortex.stimulus import Timing, read_words
from lexicortex.tsv import write_tsv

job = start_job(globals())
words = {story: read_words(path) for story, path in job.params.stimulus["words"].items()}
timings = {story: Timing(**timing) for story, timing in job.params.stimulus["timing"].items()}
pooled, by_story = lag_scores(Responses(job.input.responses), words, timings)
write_tsv(pooled, job.output.pooled)
write_tsv(by_story, job.output.by_story)
for warning in lag_warnings(job.wildcards.subject, find_peak(pooled), story_peaks(by_story)):
    print(f"\nWarning: {warning}\n", file=sys.stderr)
