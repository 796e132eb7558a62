# Fetch each language model and extract its representations, or take in those made elsewhere.

STIMULI = {"words": SOURCES.words, "timing": SOURCES.timing, "lowercase": STUDY.lowercase}
EXTRACTED = one_of(model for model in MODELS if model not in SOURCES.imported)


rule fetch_model:
    input:
        local_model_files,
    output:
        CHECKPOINT,
    log:
        f"{RESULTS}/logs/fetch_model/{{model}}/{{representation}}.log",
    wildcard_constraints:
        model=EXTRACTED,
    priority: 4
    localrule: True
    conda:
        ENVIRONMENT
    params:
        id=lambda wildcards: MODELS[wildcards.model].id,
        revision=lambda wildcards: MODELS[wildcards.model].revision,
        table_only=lambda wildcards: wildcards.representation == "ie",
    script:
        "../scripts/fetch_model.py"


rule extract_features:
    input:
        checkpoint=CHECKPOINT,
        words=SOURCES.words.values(),
    output:
        FEATURES,
    log:
        f"{RESULTS}/logs/extract_features/{{model}}/{{representation}}.log",
    wildcard_constraints:
        model=EXTRACTED,
    group:
        lambda wildcards: None if needs_network(wildcards) else "embeddings"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: 8 if needs_network(wildcards) else 1
    resources:
        **sized(extraction_needs, on_gpu=needs_network),
    params:
        stimuli=STIMULI,
        recipe=lambda wildcards: STUDY.recipe(wildcards.model, wildcards.representation),
        code=code("extract_features"),
    script:
        "../scripts/extract_features.py"


rule import_features:
    input:
        features=lambda wildcards: SOURCES.imported[wildcards.model][wildcards.representation],
        words=SOURCES.words.values(),
    output:
        features=FEATURES,
        checkpoint=CHECKPOINT,
    log:
        f"{RESULTS}/logs/import_features/{{model}}/{{representation}}.log",
    wildcard_constraints:
        model=one_of(SOURCES.imported),
    priority: 4
    localrule: True
    conda:
        ENVIRONMENT
    params:
        stimuli=STIMULI,
        recipe=lambda wildcards: STUDY.recipe(wildcards.model, wildcards.representation),
        model=lambda wildcards: MODELS[wildcards.model].model_dump(include={"id", "revision"}),
        code=code("import_features"),
    script:
        "../scripts/import_features.py"


rule features:
    input:
        [FEATURES.format(model=m, representation=r) for m in MODELS for r in STUDY.kinds_of(m)],
