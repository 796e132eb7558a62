# From a dataset's files, or a simulation, to each subject's responses and caption embeddings.


rule fetch_model:
    input:
        text_model_files,
    output:
        f"{RESULTS}/models/{{use}}.json",
    log:
        f"{RESULTS}/logs/fetch_model/{{use}}.log",
    priority: 4
    localrule: True
    conda:
        ENVIRONMENT
    params:
        id=lambda wildcards: TEXT_MODELS[wildcards.use][0],
        revision=lambda wildcards: TEXT_MODELS[wildcards.use][1],
        table_only=False,
    script:
        "../../scripts/fetch_model.py"


if DATASET.source == "simulated":
    COCO = SOURCES.files[SUBJECTS[0]]["coco"]

    if not SOURCES.real_captions:

        rule caption_scenes:
            input:
                ROOT / "resources" / "captioning" / "scenes.yaml",
            output:
                COCO,
            log:
                f"{RESULTS}/logs/caption_scenes.log",
            conda:
                ENVIRONMENT
            params:
                files=list(SOURCES.files.values()),
                test_images=DATASET.simulation.test_images,
                seed=DATASET.simulation.seed,
                code=code("caption_scenes"),
            script:
                "../../scripts/caption_scenes.py"

    rule caption_simulate:
        input:
            COCO,
            model=f"{RESULTS}/models/simulation.json",
        output:
            [path for path in INPUTS if path not in COCO],
        log:
            f"{RESULTS}/logs/caption_simulate.log",
        conda:
            ENVIRONMENT
        threads: 8
        resources:
            **sized(text_model_needs),
        params:
            files=SOURCES.files,
            simulation=DATASET.simulation.model_dump(exclude={"model"}),
            code=code("caption_simulate"),
        script:
            "../../scripts/caption_simulate.py"


rule caption_stimuli:
    input:
        lambda w: SOURCES.paths(w.subject, ("design", "info", "coco", "captions", "trials")),
    output:
        stimuli=FILES["stimuli"],
        trials=f"{RESULTS}/trials/{{subject}}.tsv",
    log:
        f"{RESULTS}/logs/caption_stimuli/{{subject}}.log",
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        **sized(stimuli_needs),
    params:
        files=lambda wildcards: SOURCES.files[wildcards.subject],
        shares=DATASET.model_dump(include={"test", "validation"}),
        seed=STUDY.seed,
        code=code("caption_stimuli"),
    script:
        "../../scripts/caption_stimuli.py"


rule caption_responses:
    input:
        lambda w: SOURCES.paths(w.subject, ("mask", "betas", "hemispheres", "responses")),
        stimuli=FILES["stimuli"],
        trials=rules.caption_stimuli.output.trials,
    output:
        FILES["responses"],
    log:
        f"{RESULTS}/logs/caption_responses/{{subject}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        **sized(lambda wildcards, input: needs.reading(input)._replace(mem_mb=3000)),
    params:
        files=lambda wildcards: SOURCES.files[wildcards.subject],
        code=code("caption_responses"),
    script:
        "../../scripts/caption_responses.py"


if SETTINGS.embedding.provider == "openai":

    rule caption_openai:
        input:
            # Nothing is paid for until the responses have proved usable.
            **files("stimuli", "responses"),
        output:
            FILES["embeddings"],
        log:
            f"{RESULTS}/logs/caption_openai/{{subject}}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            model=SETTINGS.embedding.model,
            batch_size=SETTINGS.embedding.batch_size,
            code=code("caption_openai"),
        script:
            "../../scripts/caption_openai.py"

else:

    rule caption_embed:
        input:
            stimuli=FILES["stimuli"],
            model=f"{RESULTS}/models/embedding.json",
        output:
            FILES["embeddings"],
        log:
            f"{RESULTS}/logs/caption_embed/{{subject}}.log",
        conda:
            ENVIRONMENT
        threads: 8
        resources:
            **sized(text_model_needs, on_gpu=always),
        params:
            code=code("caption_embed"),
        script:
            "../../scripts/caption_embed.py"
