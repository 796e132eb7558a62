# A study of stories: its files, its cells, and what each cell depends on.

from itertools import product

from lexicortex.datasets.sources import Sources
from lexicortex.settings import Study

STUDY, SOURCES = open_study(Study, Sources)
RESULTS = f"results/{STUDY.name}"
DATASET = STUDY.dataset
MODELS = STUDY.networks
CHECKPOINT = f"{RESULTS}/models/{{model}}/{{representation}}.json"
FEATURES = f"{RESULTS}/features/{{model}}/{{representation}}.h5"
FIT = "{subject}/{model}/{representation}/{direction}-{protocol}-{voxels}"
FIT_FILES = {
    "ridge": f"{RESULTS}/fits/ridge/{FIT}.h5",
    "bilstm": f"{RESULTS}/fits/bilstm/{FIT}-seed{{seed}}.h5",
}

TABLE_NUMBERS = {
    ("ridge", "encoding"): "4",
    ("bilstm", "encoding"): "5",
    ("ridge", "decoding"): "6",
    ("bilstm", "decoding"): "7",
}
SCORE_TABLES = {
    f"table{TABLE_NUMBERS[mapping, direction]}{STUDY.suffix(protocol)}": (
        mapping,
        direction,
        protocol,
    )
    for mapping, direction, protocol in product(STUDY.mappings, STUDY.directions, STUDY.protocols)
}


wildcard_constraints:
    subject=one_of(DATASET.subjects),
    story=one_of(DATASET.stories),
    model=one_of({model: None for model, _ in STUDY.feature_sets}),
    representation=r"\w+",
    direction=r"\w+",
    protocol=r"\w+",
    voxels=r"\w+",
    seed=r"\d+",


def local_model_files(wildcards):
    folder = local_folder(MODELS[wildcards.model].id, STUDY.mirror)
    return model_files(folder) if folder else []


def stimulus(wildcards):
    """The words and the timing of the stories that a subject heard."""
    stories = DATASET.stories_of(wildcards.subject)
    return {
        "words": {story: SOURCES.stories[story].used for story in stories},
        "timing": {story: SOURCES.timing[story] for story in stories},
    }


def feature_recipe(wildcards):
    if wildcards.model == "random":
        return {"seed": STUDY.seed}
    if wildcards.model == "word_rate":
        return stimulus(wildcards)
    if wildcards.model in STUDY.features:
        stories = DATASET.stories_of(wildcards.subject)
        return {
            "arrays": {story: SOURCES.arrays[wildcards.model][story] for story in stories},
            "skip": {story: DATASET.trim_of(story)[0] for story in stories},
        }
    return {"file": FEATURES.format_map(wildcards)}


def feature_files(wildcards):
    recipe = feature_recipe(wildcards)
    return recipe.get("file") or list(recipe.get("words", recipe.get("arrays", {})).values())


def fit_settings(wildcards, mapping):
    """What a fit depends on, whatever its mapping."""
    return {
        "features": feature_recipe(wildcards),
        "design": STUDY.design(wildcards.subject, wildcards.protocol, mapping),
        "ev_threshold": STUDY.ev_threshold if wildcards.voxels == "high_ev" else None,
    }


def simulated_repeats(wildcards):
    tested = wildcards.story == DATASET.test_story_of(wildcards.subject)
    return DATASET.simulation.repeats if tested else 1


def ridge_alphas(wildcards):
    paper = wildcards.protocol == "repeat_split"
    return STUDY.ridge.repeat_split_alphas if paper else STUDY.ridge.alphas


def seed_files(mapping, **labels):
    """The files of one fit: one for each seed."""
    seeds = STUDY.bilstm.seeds if mapping == "bilstm" else [None]
    return [FIT_FILES[mapping].format(**labels, seed=seed) for seed in seeds]


def fit_cells(subjects=DATASET.subjects, mappings=STUDY.mappings, directions=STUDY.directions):
    """Encoding fits every voxel alike, so its high-EV scores need no fit of their own."""
    return [
        seed_files(
            mapping,
            subject=subject,
            model=model,
            representation=representation,
            direction=direction,
            protocol=protocol,
            voxels=voxels,
        )
        for subject, (model, representation), mapping, direction, protocol in product(
            subjects, STUDY.feature_sets, mappings, directions, STUDY.protocols
        )
        for voxels in (["all"] if direction == "encoding" else ["all", "high_ev"])
    ]


def fit_files(*choices):
    return list(flatten(fit_cells(*choices)))


def encoding_fits(wildcards):
    return fit_cells([wildcards.subject], directions=["encoding"] if ENCODES else [])


def mapped_fits(wildcards):
    mapping, protocol, cells = mapped(wildcards)
    labels = {"direction": "encoding", "protocol": protocol, "voxels": "all"}
    return [seed_files(mapping, **cell._asdict(), **labels) for cell in cells]


def mapped_anatomy(wildcards):
    *_, cells = mapped(wildcards)
    return {cell.subject: ANATOMY[cell.subject] for cell in cells if cell.subject in ANATOMY}


def mapped(wildcards):
    if (name := wildcards.figure) not in (choices := MAPS | MAPS_ON_REQUEST):
        raise SystemExit(f"The study has no map {name!r}. {suggest(name, choices)}")
    return choices[name]
