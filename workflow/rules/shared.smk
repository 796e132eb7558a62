# The rules that both kinds of study share: downloads, and the lists of settings and inputs.

from lexicortex.datasets.finder import DOWNLOADS


rule download:
    output:
        f"{DOWNLOADS}/{{file}}",
    log:
        f"{DOWNLOADS}/logs/{{file}}.log",
    wildcard_constraints:
        file=one_of(path.removeprefix(f"{DOWNLOADS}/") for path in SOURCES.downloads),
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        download=lambda wildcards: asdict(SOURCES.downloads[f"{DOWNLOADS}/{wildcards.file}"]),
    script:
        "../scripts/download.py"


rule save_config:
    output:
        f"{RESULTS}/config.yaml",
    log:
        f"{RESULTS}/logs/save_config.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=STUDY.model_dump(),
    script:
        "../scripts/save_config.py"


rule input_checksums:
    input:
        INPUTS,
    output:
        f"{RESULTS}/inputs.tsv",
    log:
        f"{RESULTS}/logs/input_checksums.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        paths=INPUTS,
        code=code("input_checksums"),
    script:
        "../scripts/input_checksums.py"
