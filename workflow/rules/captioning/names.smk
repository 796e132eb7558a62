# The captioning study's settings, and the functions that its rules call.

from lexicortex.captioning.programs import find_programs
from lexicortex.captioning.sources import CaptionSources
from lexicortex.settings.captioning import CaptionStudy

STUDY, SOURCES = open_study(CaptionStudy, CaptionSources)
RESULTS = f"results/{STUDY.name}"
DATASET, SETTINGS = STUDY.dataset, STUDY.captioning
SUBJECTS = DATASET.subjects
INPUTS = list(dict.fromkeys(path for subject in SUBJECTS for path in SOURCES.paths(subject)))

# The settings that each system depends on.
SYSTEMS = {
    "end_to_end": {"encoder", "decoder", "beams"},
    "paper": {"encoder", "decoder", "beams"},
    "improved": {"improved", "decoder", "beams"},
}
CAPTIONERS = {system: f"{RESULTS}/captioners/{{subject}}/{system}.h5" for system in SYSTEMS}

# The id and the revision of each text model, by its use.
TEXT_MODELS = {"similarity": (SETTINGS.similarity_model, None)}
if SETTINGS.embedding.provider == "local":
    TEXT_MODELS["embedding"] = (SETTINGS.embedding.model, SETTINGS.embedding.revision)
if DATASET.source == "simulated":
    TEXT_MODELS["simulation"] = (DATASET.simulation.model, None)

# What the stages from the split to the test write for a subject.
FILES = {
    "stimuli": f"{RESULTS}/stimuli/{{subject}}.tsv",
    "responses": f"{RESULTS}/responses/{{subject}}.h5",
    "embeddings": f"{RESULTS}/embeddings/{{subject}}.h5",
    "captions": f"{RESULTS}/captions/{{subject}}.tsv",
    "predictions": f"{RESULTS}/predictions/{{subject}}.h5",
}


wildcard_constraints:
    subject=one_of(SUBJECTS),
    system=one_of(SYSTEMS),


def files(*names):
    return {name: FILES[name] for name in names}


def text_model_files(wildcards):
    folder = local_folder(TEXT_MODELS[wildcards.use][0], STUDY.mirror)
    return model_files(folder) if folder else []


def training_files(wildcards):
    """The system without a text embedding is never given one."""
    names = ["stimuli", "responses", *["embeddings"] * (wildcards.system != "end_to_end")]
    return {name: FILES[name].format(subject=wildcards.subject) for name in names}


def scored_files(subject):
    names = ("stimuli", "responses", "captions", "predictions")
    return {name: FILES[name].format(subject=subject) for name in names}
