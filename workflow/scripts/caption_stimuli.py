"""List one subject's trials, and the captions and the side of each image."""

from lexicortex.captioning.stimuli import describe_stimuli
from lexicortex.jobs import start_job
from lexicortex.tsv import write_tsv

job = start_job(globals())
trials, captions = describe_stimuli(job.params.files, job.params.shares, job.params.seed)
write_tsv(trials, job.output.trials)
write_tsv(captions, job.output.stimuli)
