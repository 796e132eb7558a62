# A study of stories: its files, and the cells that it fits.

from itertools import product

from lexicortex.datasets.sources import Sources
from lexicortex.settings import Study

STUDY, SOURCES = open_study(Study, Sources)
RESULTS = f"results/{STUDY.name}"
DATASET, INPUTS = STUDY.dataset, SOURCES.paths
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
