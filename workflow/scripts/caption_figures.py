"""Draw one subject's example captions, and its test images in two dimensions."""

from pathlib import Path

from lexicortex.captioning.examples import plot_examples
from lexicortex.captioning.projections import plot_projections, read_spaces
from lexicortex.captioning.scores import read_caption_scores
from lexicortex.captioning.sides import is_simulated
from lexicortex.captioning.stimuli import read_stimuli
from lexicortex.jobs import start_job
from lexicortex.tsv import write_tsv

job = start_job(globals())
stimuli, simulated = read_stimuli(job.input.stimuli), is_simulated(job.input.responses)
each = read_caption_scores(job.input.images)
examples, projections = (Path(f[0]).with_suffix("") for f in (job.output.six, job.output.seven))
plot_examples(examples, each[each.subject == job.wildcards.subject], stimuli, simulated)
spaces, categories = read_spaces(stimuli, job.input.responses, job.input.predictions)
silhouettes = plot_projections(projections, spaces, categories, job.params.seed, simulated)
write_tsv(silhouettes, job.output.silhouettes)
