"""z-score one subject's trials by session, and average the repeats of each image."""

from lexicortex.captioning.averaging import average_trials
from lexicortex.captioning.stimuli import read_stimuli
from lexicortex.jobs import start_job

job = start_job(globals())
trials, captions = read_stimuli(job.input.trials), read_stimuli(job.input.stimuli)
average_trials(job.output[0], job.params.files, trials, captions)
