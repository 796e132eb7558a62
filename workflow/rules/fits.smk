# Fit each mapping, and gather the scores.

ALL_FITS = [*fit_files(), *flatten(banded_cells())]


rule fit_ridge:
    input:
        responses=rules.prepare_responses.output[0],
        features=feature_files,
    output:
        FIT_FILES["ridge"],
    log:
        f"{RESULTS}/logs/fit_{{mapping}}/{FIT}.log",
    group:
        lambda wildcards: None if is_long(wildcards) else "ridge"
    conda:
        ENVIRONMENT
    threads: ridge_threads
    resources:
        **sized(ridge_needs, on_gpu=is_large_ridge),
    params:
        fit=lambda wildcards: fit_settings(wildcards, "ridge"),
        delays=STUDY.ridge.delays,
        alphas=ridge_alphas,
        bands=band_settings,
        code=code("fit_ridge"),
    script:
        "../scripts/fit_ridge.py"


rule fit_bilstm:
    input:
        responses=rules.prepare_responses.output[0],
        features=feature_files,
    output:
        FIT_FILES["bilstm"],
    log:
        f"{RESULTS}/logs/fit_bilstm/{FIT}-seed{{seed}}.log",
    group:
        lambda wildcards: None if is_long(wildcards) else "bilstm"
    conda:
        ENVIRONMENT
    # Small networks run side by side. Large ones take more cores each, and so less memory in all.
    threads: 8 if STUDY.bilstm.hidden_size > 64 else 1
    resources:
        **sized(bilstm_needs, on_gpu=always),
    params:
        fit=lambda wildcards: fit_settings(wildcards, "bilstm"),
        bilstm=STUDY.bilstm.model_dump(exclude={"seeds", "validation"}),
        code=code("fit_bilstm"),
    script:
        "../scripts/fit_bilstm.py"


rule scores:
    input:
        fits=ALL_FITS,
        checked=rules.check_data.output,
    output:
        scores=f"{RESULTS}/scores.tsv",
        tests=f"{RESULTS}/tests.tsv",
    log:
        f"{RESULTS}/logs/scores.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        order=ALL_FITS,
        fdr=STUDY.statistics.fdr,
        ev_threshold=STUDY.ev_threshold,
        code=code("scores"),
    script:
        "../scripts/scores.py"
