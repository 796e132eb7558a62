# Scores across the brain: flatmaps or slices, volumes, and tables by region.

from lexicortex.reporting.map_choice import MapChoice, model_cells

CHOICE = MapChoice.of(STUDY)
ENCODES = "encoding" in STUDY.directions
MAPS = {
    name + STUDY.suffix(protocol): (CHOICE.mapping, protocol, cells)
    for name in ("figure3", "figure4", "difference")
    for protocol in STUDY.protocols
    if ENCODES and (cells := getattr(CHOICE, name))
}
MAPS |= {
    f"partition_{protocol}": ("banded_ridge", protocol, CHOICE.partition)
    for protocol in STUDY.held_out
    if CHOICE.partition
}
MAPS_ON_REQUEST = {
    f"maps/{subject}/{mapping}/{protocol}/{model}": (
        mapping,
        protocol,
        model_cells(STUDY, subject, model),
    )
    for subject, mapping, protocol, (model, _) in product(
        DATASET.subjects, STUDY.mappings, STUDY.protocols, STUDY.feature_sets
    )
}
WITH_REGIONS = [
    subject
    for subject, files in SOURCES.anatomy.items()
    if ENCODES and (files.regions or "overlays.svg" in files.pycortex)
]


rule score_maps:
    input:
        lambda wildcards: list(flatten(mapped_fits(wildcards))),
        lambda wildcards: mapped_anatomy(wildcards).values(),
    output:
        figure_files("{figure}", "Maps"),
    log:
        f"{RESULTS}/logs/score_maps/{{figure}}.log",
    wildcard_constraints:
        figure=f"{one_of(MAPS)}|maps/.+",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        cells=mapped_fits,
        mapper=lambda wildcards: {
            "anatomy": mapped_anatomy(wildcards),
            "ev_threshold": STUDY.ev_threshold,
            "colormap": STUDY.maps.colormap,
            "unit": DATASET.unit,
        },
        code=code("score_maps"),
    script:
        "../scripts/score_maps.py"


rule ev_map:
    input:
        ANATOMY.values(),
        [RESPONSES[subject] for subject in ANATOMY],
    output:
        figure_files("ev", "Data checks"),
    log:
        f"{RESULTS}/logs/ev_map.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        anatomy=ANATOMY,
        responses=OPENED,
        code=code("ev_map"),
    script:
        "../scripts/ev_map.py"


rule volumes:
    input:
        lambda wildcards: list(flatten(encoding_fits(wildcards))),
        anatomy=lambda wildcards: ANATOMY[wildcards.subject],
        responses=rules.prepare_responses.output[0],
    output:
        # As a directory, it would be emptied of a user's own files too.
        f"{RESULTS}/volumes/{{subject}}/volumes.tsv",
    log:
        f"{RESULTS}/logs/volumes/{{subject}}.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        cells=encoding_fits,
        responses=lambda wildcards: OPENED[wildcards.subject],
        code=code("volumes"),
    script:
        "../scripts/volumes.py"


rule region_table:
    input:
        lambda wildcards: list(flatten(encoding_fits(wildcards))),
        anatomy=lambda wildcards: ANATOMY[wildcards.subject],
    output:
        table_files("regions/{subject}", "Regions"),
    log:
        f"{RESULTS}/logs/region_table/{{subject}}.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        order=lambda wildcards: list(flatten(encoding_fits(wildcards))),
        ev_threshold=STUDY.ev_threshold,
        fdr=STUDY.statistics.fdr,
        table={
            "mapping": CHOICE.mapping,
            "protocol": STUDY.strictest_protocol,
            "shown": CHOICE.region_columns,
        },
        code=code("region_table"),
    script:
        "../scripts/region_table.py"
