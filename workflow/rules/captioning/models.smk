# Train each system, caption the test images, and score the captions.


rule caption_train:
    input:
        unpack(training_files),
    output:
        model=f"{RESULTS}/captioners/{{subject}}/{{system}}.h5",
        searches=f"{RESULTS}/captioners/{{subject}}/{{system}}.tsv",
    log:
        f"{RESULTS}/logs/caption_train/{{subject}}/{{system}}.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        **sized(training_needs, on_gpu=always),
    params:
        settings=lambda wildcards: SETTINGS.model_dump(include=SYSTEMS[wildcards.system]),
        seed=STUDY.seed,
        code=code("caption_train"),
    script:
        "../../scripts/caption_train.py"


rule caption_test:
    input:
        **files("stimuli", "responses", "embeddings"),
        **CAPTIONERS,
    output:
        **files("captions", "predictions"),
    log:
        f"{RESULTS}/logs/caption_test/{{subject}}.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        **sized(training_needs),
    params:
        systems=list(SYSTEMS),
        seed=STUDY.seed,
        code=code("caption_test"),
    script:
        "../../scripts/caption_test.py"


rule caption_new:
    input:
        **CAPTIONERS,
        new=lambda wildcards: SOURCES.new[wildcards.subject],
    output:
        f"{RESULTS}/new_captions/{{subject}}.tsv",
    log:
        f"{RESULTS}/logs/caption_new/{{subject}}.log",
    conda:
        ENVIRONMENT
    params:
        systems=list(SYSTEMS),
        standardize=SETTINGS.new.standardize,
        code=code("caption_new"),
    script:
        "../../scripts/caption_new.py"


rule caption_scores:
    input:
        [path for subject in SUBJECTS for path in scored_files(subject).values()],
        model=f"{RESULTS}/models/similarity.json",
    output:
        scores=f"{RESULTS}/scores.tsv",
        images=f"{RESULTS}/image_scores.tsv",
    log:
        f"{RESULTS}/logs/caption_scores.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        **sized(scoring_needs),
    params:
        files={subject: scored_files(subject) for subject in SUBJECTS},
        model=Path(SETTINGS.similarity_model).name,
        # Installing a missing program brings its metrics in at the next run.
        programs=find_programs(),
        code=code("caption_scores"),
    script:
        "../../scripts/caption_scores.py"
