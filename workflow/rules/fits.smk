"""Fit each mapping, and gather the scores."""


rule fit_ridge:
    input:
        responses=rules.prepare_responses.output[0],
        features=feature_files,
    output:
        f"{RESULTS}/fits/ridge/{FIT}.h5",
    log:
        f"{RESULTS}/logs/fit_ridge/{FIT}.log",
    conda:
        ENVIRONMENT
    threads: ridge_threads
    params:
        fit=fit_settings,
        delays=STUDY.ridge.delays,
        alphas=ridge_alphas,
        code=code("fit_ridge"),
    script:
        "../scripts/fit_ridge.py"


rule scores:
    input:
        fits=fit_files(),
        checked=rules.check_data.output,
    output:
        f"{RESULTS}/scores.tsv",
    log:
        f"{RESULTS}/logs/scores.log",
    conda:
        ENVIRONMENT
    params:
        order=fit_files(),
        ev_threshold=STUDY.ev_threshold,
        code=code("scores"),
    script:
        "../scripts/scores.py"
