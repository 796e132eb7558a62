"""Write Tables 1 to 3."""

from pathlib import Path

from lexicortex.evaluation.responses import Responses
from lexicortex.features.stored import read_features
from lexicortex.jobs import start_job
from lexicortex.reporting.study_tables import model_table, timing_table, voxel_table
from lexicortex.stimulus import Timing, read_words

job = start_job(globals())
params, folder, story = job.params, Path(job.output[0]).parent, job.params.story
words = read_words(job.input.words, lowercase=params.lowercase)
features = {model: read_features(path)[story] for model, path in params.features.items()}
subjects = {subject: Responses(*opened) for subject, opened in params.responses.items()}
n_trs = max(responses.lengths.get(story, 0) for responses in subjects.values())

timing_table(words, Timing(**params.timing), story, params.simulated_words).save(folder / "table1")
model_table(features, story, n_trs).save(folder / "table2")
voxel_table(subjects, params.ev_threshold).save(folder / "table3")
