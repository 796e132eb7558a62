# Fetch each language model, and extract its representations.


rule fetch_model:
    input:
        local_model_files,
    output:
        f"{RESULTS}/models/{{model}}/{{representation}}.json",
    log:
        f"{RESULTS}/logs/fetch_model/{{model}}/{{representation}}.log",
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
        checkpoint=rules.fetch_model.output[0],
        words=SOURCES.words.values(),
    output:
        FEATURES,
    log:
        f"{RESULTS}/logs/extract_features/{{model}}/{{representation}}.log",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: 8 if wildcards.representation == "hs" else 1
    params:
        words=SOURCES.words,
        timing=SOURCES.timing,
        lowercase=STUDY.lowercase,
        dtype=lambda w: MODELS[w.model].dtype if w.representation == "hs" else "float32",
        code=code("extract_features"),
    script:
        "../scripts/extract_features.py"
