"""Fetch or simulate the data, check it, and reduce each subject's responses."""

from dataclasses import asdict

from lexicortex.datasets.sources import DOWNLOADS, TEXTGRID, VOXELS


rule download:
    output:
        f"{DOWNLOADS}/{{file}}",
    log:
        f"{DOWNLOADS}/logs/{{file}}.log",
    wildcard_constraints:
        file=one_of(path.removeprefix(f"{DOWNLOADS}/") for path in SOURCES.downloads),
    localrule: True
    priority: 2
    conda:
        ENVIRONMENT
    params:
        download=lambda wildcards: asdict(SOURCES.downloads[f"{DOWNLOADS}/{wildcards.file}"]),
    script:
        "../scripts/download.py"


rule simulate_words:
    input:
        lambda wildcards: SOURCES.texts[wildcards.story],
    output:
        f"{SOURCES.simulated}/{TEXTGRID}",
    log:
        f"{RESULTS}/logs/simulate_words/{{story}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        code=code("simulate_words"),
    script:
        "../scripts/simulate_words.py"


rule simulate_responses:
    input:
        words=lambda wildcards: SOURCES.words[wildcards.story],
        mask=rules.simulate_anatomy.output.mask,
    output:
        f"{SOURCES.simulated}/{VOXELS}",
    log:
        f"{RESULTS}/logs/simulate_responses/{{subject}}/{{story}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        timing=TIMING,
        repeats=lambda w: DATASET.simulation.repeats if w.story == DATASET.test_story else 1,
        seed=DATASET.simulation.seed,
        code=code("simulate_responses"),
    script:
        "../scripts/simulate_responses.py"


rule check_data:
    input:
        SOURCES.words.values(),
        [file for files in SOURCES.responses.values() for file in files.values()],
        ANATOMY.values(),
    output:
        f"{RESULTS}/data.tsv",
    log:
        f"{RESULTS}/logs/check_data.log",
    priority: 3
    conda:
        ENVIRONMENT
    params:
        words=SOURCES.words,
        responses=SOURCES.responses,
        checksums=SOURCES.checksums,
        anatomy={s: (SOURCES.anatomy[s].mask, path) for s, path in ANATOMY.items()},
        timing=TIMING,
        designs=[(p, design(p, m)) for p, m in product(STUDY.protocols, STUDY.mappings)],
        code=code("check_data"),
    script:
        "../scripts/check_data.py"


rule prepare_responses:
    input:
        lambda wildcards: SOURCES.responses[wildcards.subject].values(),
        # Wait for the check, but do not run again just because it did.
        ancient(rules.check_data.output),
    output:
        f"{RESULTS}/responses/{{subject}}.h5",
    log:
        f"{RESULTS}/logs/prepare_responses/{{subject}}.log",
    conda:
        ENVIRONMENT
    params:
        files=lambda wildcards: SOURCES.responses[wildcards.subject],
        checksums=own_checksums,
        code=code("prepare_responses"),
    script:
        "../scripts/prepare_responses.py"
