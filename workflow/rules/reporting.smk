# Tables and figures.

RESPONSES = {subject: f"{RESULTS}/responses/{subject}.h5" for subject in DATASET.subjects}
# What opens each subject's responses: the file, and the test story.
OPENED = {subject: (path, DATASET.test_story_of(subject)) for subject, path in RESPONSES.items()}
WITH_CURVES = DATASET.subjects if "bilstm" in STUDY.mappings else []
ONE_FILE_A_MODEL = {
    model.name: FEATURES.format(model=model.name, representation=STUDY.kinds_of(model.name)[0])
    for model in STUDY.models
}


rule study_tables:
    input:
        RESPONSES.values(),
        ONE_FILE_A_MODEL.values(),
        words=SOURCES.words[DATASET.test_story],
    output:
        [table_files(f"table{number}") for number in (1, 2, 3)],
    log:
        f"{RESULTS}/logs/study_tables.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        responses=OPENED,
        features=ONE_FILE_A_MODEL,
        story=DATASET.test_story,
        timing=SOURCES.timing[DATASET.test_story],
        lowercase=STUDY.lowercase,
        simulated_words=DATASET.source == "simulated" and not (DATASET.words or DATASET.audio),
        ev_threshold=STUDY.ev_threshold,
        code=code("study_tables"),
    script:
        "../scripts/study_tables.py"


rule score_tables:
    input:
        rules.scores.output.scores,
    output:
        [table_files(name) for name in SCORE_TABLES],
    log:
        f"{RESULTS}/logs/score_tables.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        tables=SCORE_TABLES,
        ev_threshold=STUDY.ev_threshold,
        code=code("score_tables"),
    script:
        "../scripts/score_tables.py"


rule reliability_figures:
    input:
        RESPONSES.values(),
    output:
        [figure_files(f"figure{number}", "Data checks") for number in (1, 2)],
    log:
        f"{RESULTS}/logs/reliability_figures.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        responses=OPENED,
        tr=DATASET.tr,
        ev_threshold=STUDY.ev_threshold,
        code=code("reliability_figures"),
    script:
        "../scripts/reliability_figures.py"


rule training_curves:
    input:
        lambda wildcards: fit_files([wildcards.subject], ["bilstm"]),
    output:
        figure_files("curves/{subject}", "Training curves"),
    log:
        f"{RESULTS}/logs/training_curves/{{subject}}.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        order=lambda wildcards: fit_files([wildcards.subject], ["bilstm"]),
        code=code("training_curves"),
    script:
        "../scripts/training_curves.py"
