"""Score word rate against one subject's responses at each lag, and warn if it is out of time."""

import sys

from lexicortex.evaluation.lags import find_peak, lag_scores
from lexicortex.evaluation.responses import Responses
from lexicortex.jobs import start_job
from lexicortex.stimulus import Timing, read_words
from lexicortex.tsv import write_tsv

job = start_job(globals())
words = {story: read_words(path) for story, path in job.params.stimulus["words"].items()}
timings = {story: Timing(**timing) for story, timing in job.params.stimulus["timing"].items()}
scores = lag_scores(Responses(job.input.responses), words, timings)
write_tsv(scores, job.output[0])
if (peak := find_peak(scores)).verdict == "out of time":
    print(f"\nWarning: {peak.warning(job.wildcards.subject)}\n", file=sys.stderr)
