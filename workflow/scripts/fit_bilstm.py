"""Fit and score the BiLSTM for one subject, feature set, direction, protocol and seed."""

from lexicortex.evaluation.running import run_fit
from lexicortex.jobs import start_job
from lexicortex.models.bilstm import BiLSTM

job = start_job(globals())
settings = job.params.bilstm | {"seed": int(job.wildcards.seed), "label": " ".join(job.wildcards)}
# The paper's scores arise only from a network that goes on to memorise the story.
settings["keep"] = "last" if job.wildcards.protocol == "repeat_split" else "best"
run_fit(
    job.output[0],
    job.input.responses,
    {**job.wildcards, "mapping": "bilstm"},
    lambda _: BiLSTM(**settings),
    standardize=True,
    **job.params.fit,
)
