# Fetch or simulate the data, check it, and reduce each subject's responses.

from lexicortex.errors import list_problems
from lexicortex.datasets.scan_files import VOXELS
from lexicortex.datasets.word_files import TEXTGRID


# No job waits for check_data through ancient(): whenever the check was due, Snakemake would then
# overlook every change to the jobs behind it. So the files at hand are checked here as well.
onstart:
    from lexicortex.starting.survey import inspect_at_hand

    if problems := inspect_at_hand(STUDY, SOURCES)[1]:
        raise SystemExit(str(list_problems("The data cannot be used:", problems)))


rule simulate_words:
    input:
        lambda wildcards: SOURCES.stories[wildcards.story].text,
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
        words=lambda w: SOURCES.stories[w.story].reference or SOURCES.stories[w.story].used,
        mask=rules.simulate_anatomy.output.mask,
    output:
        f"{SOURCES.simulated}/{VOXELS}",
    log:
        f"{RESULTS}/logs/simulate_responses/{{subject}}/{{story}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        timing=lambda wildcards: SOURCES.timing[wildcards.story],
        repeats=simulated_repeats,
        seed=DATASET.simulation.seed,
        code=code("simulate_responses"),
    script:
        "../scripts/simulate_responses.py"


rule check_data:
    input:
        SOURCES.paths,
        SOURCES.words.values(),
    output:
        f"{RESULTS}/data.tsv",
    log:
        f"{RESULTS}/logs/check_data.log",
    priority: 3
    conda:
        ENVIRONMENT
    params:
        files=SOURCES.checks([*SOURCES.paths, *SOURCES.words.values()]),
        code=code("check_data"),
    script:
        "../scripts/check_data.py"


rule prepare_responses:
    input:
        lambda w: [path for scan in SOURCES.scans[w.subject].values() for path in scan.paths],
    output:
        f"{RESULTS}/responses/{{subject}}.h5",
    log:
        f"{RESULTS}/logs/prepare_responses/{{subject}}.log",
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        **sized(lambda wildcards, input: needs.reading(input)),
    params:
        scans=lambda w: {story: asdict(scan) for story, scan in SOURCES.scans[w.subject].items()},
        code=code("prepare_responses"),
    script:
        "../scripts/prepare_responses.py"
