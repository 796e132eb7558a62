# A study of stories: its files, its cells, and what each cell depends on.

from itertools import product

from lexicortex.datasets.sources import Sources
from lexicortex.settings import Study

STUDY, SOURCES = open_study(Study, Sources)
RESULTS = f"results/{STUDY.name}"
DATASET = STUDY.dataset
MODELS = STUDY.networks
BANDED = STUDY.banded_sets
CHECKPOINT = f"{RESULTS}/models/{{model}}/{{representation}}.json"
FEATURES = f"{RESULTS}/features/{{model}}/{{representation}}.h5"
FIT = "{subject}/{model}/{representation}/{direction}-{protocol}-{voxels}"
FIT_FILES = {
    **dict.fromkeys(["ridge", "banded_ridge"], f"{RESULTS}/fits/{{mapping}}/{FIT}.h5"),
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
    model=one_of({model: None for model, _ in (*STUDY.feature_sets, *BANDED)}),
    mapping="ridge|banded_ridge",
    representation=r"\w+",
    direction=r"\w+",
    protocol=r"\w+",
    voxels=r"\w+",
    seed=r"\d+",


def local_model_files(wildcards):
    folder = local_folder(MODELS[wildcards.model].id, STUDY.mirror)
    return model_files(folder) if folder else []


def stimulus(subject):
    """The words and the timing of the stories that a subject heard."""
    stories = DATASET.stories_of(subject)
    return {
        "words": {story: SOURCES.stories[story].used for story in stories},
        "timing": {story: SOURCES.timing[story] for story in stories},
    }


def feature_recipe(subject, model, kind):
    """See lexicortex.features.loading."""
    if kind == "control":
        more = {"random": {"seed": STUDY.seed}, "position": {}}.get(model, stimulus(subject))
        return {"control": model, **more}
    if kind == "own":
        stories = DATASET.stories_of(subject)
        return {
            "arrays": {story: SOURCES.arrays[model][story] for story in stories},
            "skip": {story: DATASET.trim_of(story)[0] for story in stories},
        }
    base, control = STUDY.base_of(model)
    return {
        "file": FEATURES.format(model=base if control == "shifted" else model, representation=kind),
        "combine": STUDY.in_context[kind].combine if kind in STUDY.in_context else None,
        "shifted": control == "shifted",
    }


def feature_recipes(wildcards):
    labels = (wildcards.model, wildcards.representation)
    bands = BANDED[labels] if wildcards.get("mapping") == "banded_ridge" else [labels]
    return [feature_recipe(wildcards.subject, *band) for band in bands]


def feature_files(wildcards):
    paths = [
        own.get("file") or list(own.get("words", own.get("arrays", {})).values())
        for own in feature_recipes(wildcards)
    ]
    return list(dict.fromkeys(flatten(paths)))


def fit_settings(wildcards, mapping):
    """What a fit depends on, whatever its mapping."""
    drift = STUDY.ridge.drift if mapping == "ridge" and is_refined(wildcards) else None
    return {
        "features": feature_recipes(wildcards),
        "design": STUDY.design(wildcards.subject, wildcards.protocol, mapping),
        "ev_threshold": STUDY.ev_threshold if wildcards.voxels == "high_ev" else None,
        "drift": (drift or 0) / DATASET.tr,
        **STUDY.testing(wildcards.protocol, wildcards.direction),
    }


def is_refined(wildcards):
    """Whether ridge.components, ridge.drift and ridge.shared apply."""
    return wildcards.direction == "encoding" and wildcards.protocol in STUDY.held_out


def band_settings(wildcards):
    """The settings of BandedRidge, or None where plain ridge will do."""
    settings = {"components": STUDY.ridge.components, "shared": STUDY.ridge.shared}
    if wildcards.mapping == "banded_ridge":
        return settings | {"n_weightings": STUDY.banded.weightings}
    return settings if is_refined(wildcards) and any(settings.values()) else None


def simulated_repeats(wildcards):
    tested = wildcards.story == DATASET.test_story_of(wildcards.subject)
    return DATASET.simulation.repeats if tested else 1


def ridge_alphas(wildcards):
    paper = wildcards.protocol == "repeat_split"
    return STUDY.ridge.repeat_split_alphas if paper else STUDY.ridge.alphas


def seed_files(mapping, **labels):
    """The files of one fit: one for each seed."""
    seeds = STUDY.bilstm.seeds if mapping == "bilstm" else [None]
    return [FIT_FILES[mapping].format(**labels, mapping=mapping, seed=seed) for seed in seeds]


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


def banded_cells(subjects=DATASET.subjects):
    labels = {"direction": "encoding", "voxels": "all"}
    return [
        seed_files("banded_ridge", subject=s, model=m, representation=r, protocol=p, **labels)
        for s, (m, r), p in product(subjects, BANDED, STUDY.held_out)
    ]


def fit_files(*choices):
    return list(flatten(fit_cells(*choices)))


def encoding_fits(wildcards):
    subjects = [wildcards.subject]
    return fit_cells(subjects, directions=["encoding"] if ENCODES else []) + banded_cells(subjects)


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
