# The report page, and what only it shows.

LAGS = {
    subject: [f"{RESULTS}/{folder}/{subject}.tsv" for folder in ("lags", "lags/stories")]
    for subject in DATASET.subjects
}


rule lag_scores:
    input:
        lambda wildcards: stimulus(wildcards.subject)["words"].values(),
        responses=rules.prepare_responses.output[0],
    output:
        pooled=f"{RESULTS}/lags/{{subject}}.tsv",
        by_story=f"{RESULTS}/lags/stories/{{subject}}.tsv",
    log:
        f"{RESULTS}/logs/lag_scores/{{subject}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        stimulus=lambda wildcards: stimulus(wildcards.subject),
        code=code("lag_scores"),
    script:
        "../scripts/lag_scores.py"


rule summary_figures:
    input:
        *LAGS.values(),
        scores=rules.scores.output.scores,
        tests=rules.scores.output.tests,
    output:
        figure_files("lags", "Data checks"),
        [figure_files(protocol, "Held-out results") for protocol in STUDY.held_out],
    log:
        f"{RESULTS}/logs/summary_figures.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        lags=LAGS,
        protocols=STUDY.held_out,
        unit=DATASET.unit,
        code=code("summary_figures"),
    script:
        "../scripts/summary_figures.py"


rule published_table:
    input:
        scores=rules.scores.output[0],
        quoted=ROOT / "resources" / "published" / "liu-kobayashi-2026.tsv",
    output:
        table_files("published"),
    log:
        f"{RESULTS}/logs/published_table.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        study=STUDY.model_dump(exclude={"maps"}),
        code=code("published_table"),
    script:
        "../scripts/published_table.py"


rule report_page:
    input:
        sorted(PACKAGE.glob("reporting/templates/*")),
        results=[
            *rules.save_config.output,
            *rules.check_data.output,
            *rules.scores.output,
            *rules.input_checksums.output,
            *flatten(LAGS.values()),
            *rules.study_tables.output,
            *rules.score_tables.output,
            *rules.reliability_figures.output,
            *rules.evidence_tables.output,
            *(rules.passage_table.output if EXAMPLES else []),
            *(rules.layer_figure.output if SWEPT else []),
            *rules.summary_figures.output,
            *rules.transcripts.input,
            *(rules.transcript_table.output if HEARD_STORIES else []),
            *(rules.fetch_whisper.output if HEARD_STORIES else []),
            *(rules.ev_map.output if ANATOMY else []),
            *(rules.published_table.output if "repeat_split" in STUDY.protocols else []),
            *expand(rules.score_maps.output, figure=MAPS),
            *expand(rules.region_table.output, subject=WITH_REGIONS),
            *expand(rules.training_curves.output, subject=WITH_CURVES),
            *(
                CHECKPOINT.format(model=m, representation=r)
                for m in MODELS
                for r in STUDY.kinds_of(m)
            ),
        ],
    output:
        report(f"{RESULTS}/report.html", category="Report"),
    log:
        f"{RESULTS}/logs/report_page.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        study=STUDY.model_dump(),
        code=code("report_page"),
    script:
        "../scripts/report_page.py"
