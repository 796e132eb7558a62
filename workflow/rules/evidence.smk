# What stands behind the held-out scores: intervals, tests, layers and example passages.

DECODES = "decoding" in STUDY.directions
KINDS = {
    "intervals": True,
    "paired": True,
    "partition": STUDY.banded.partition,
    "identification": DECODES,
}
EVIDENCE = {
    f"{kind}_{protocol}": (kind, protocol)
    for kind, protocol in product(filter(KINDS.get, KINDS), STUDY.held_out)
}
LEADING = {"protocol": STUDY.strictest_protocol, "voxels": "all"}
SWEPT = [
    seed_files(
        CHOICE.mapping,
        subject=s,
        model=m.name,
        representation=kind,
        direction=STUDY.directions[0],
        **LEADING,
    )[0]
    for m, (kind, own), s in product(STUDY.models, STUDY.in_context.items(), DATASET.subjects)
    if own.is_sweep and kind in STUDY.kinds_of(m.name)
]
EXAMPLES = [
    seed_files(CHOICE.mapping, **cell._asdict(), direction="decoding", **LEADING)[0]
    for cell in CHOICE.figure3
    if DECODES and STUDY.held_out
]
HEARD_IN_TEST = {
    subject: (SOURCES.words[story], SOURCES.timing[story]) for subject, (_, story) in OPENED.items()
}


rule evidence_tables:
    input:
        scores=rules.scores.output.scores,
        tests=rules.scores.output.tests,
    output:
        [table_files(name, "Statistics") for name in EVIDENCE],
    log:
        f"{RESULTS}/logs/evidence_tables.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        tables=EVIDENCE,
        fdr=STUDY.statistics.fdr,
        segment=DATASET.tr * STUDY.testing("heldout_time", "decoding")["segment"],
        code=code("evidence_tables"),
    script:
        "../scripts/evidence_tables.py"


rule passage_table:
    input:
        EXAMPLES,
        sorted({words for words, _ in HEARD_IN_TEST.values()}),
    output:
        table_files("passages", "Statistics"),
    log:
        f"{RESULTS}/logs/passage_table.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        order=EXAMPLES,
        heard=HEARD_IN_TEST,
        segment=STUDY.testing("heldout_time", "decoding")["segment"],
        code=code("passage_table"),
    script:
        "../scripts/passage_table.py"


rule layer_figure:
    input:
        SWEPT,
    output:
        figure_files("layers", "Held-out results"),
    log:
        f"{RESULTS}/logs/layer_figure.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        order=SWEPT,
        unit=DATASET.unit,
        code=code("layer_figure"),
    script:
        "../scripts/layer_figure.py"
