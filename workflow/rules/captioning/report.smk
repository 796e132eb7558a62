# Tables, figures and the report page.


rule caption_tables:
    input:
        **rules.caption_scores.output,
    output:
        [table_files(name) for name in ("table1", "brainhub", "differences")],
    log:
        f"{RESULTS}/logs/caption_tables.log",
    conda:
        ENVIRONMENT
    params:
        code=code("caption_tables"),
    script:
        "../../scripts/caption_tables.py"


rule caption_figures:
    input:
        **files("stimuli", "responses", "predictions"),
        images=rules.caption_scores.output.images,
    output:
        six=figure_files("figure6/{subject}", "Example captions"),
        seven=figure_files("figure7/{subject}", "Categories"),
        silhouettes=f"{RESULTS}/figures/figure7/{{subject}}.tsv",
    log:
        f"{RESULTS}/logs/caption_figures/{{subject}}.log",
    conda:
        ENVIRONMENT
    params:
        seed=STUDY.seed,
        code=code("caption_figures"),
    script:
        "../../scripts/caption_figures.py"


rule caption_report:
    input:
        sorted(PACKAGE.glob("*/templates/*")),
        rules.save_config.output,
        rules.input_checksums.output,
        rules.caption_scores.output,
        rules.caption_tables.output,
        expand(rules.caption_figures.output, subject=SUBJECTS),
        expand(FILES["stimuli"], subject=SUBJECTS),
        expand(rules.caption_train.output.searches, subject=SUBJECTS, system=SYSTEMS),
        models=expand(rules.fetch_model.output, use=TEXT_MODELS),
    output:
        report(f"{RESULTS}/report.html", category="Report"),
    log:
        f"{RESULTS}/logs/caption_report.log",
    conda:
        ENVIRONMENT
    params:
        study=STUDY.model_dump(),
        code=code("caption_report"),
    script:
        "../../scripts/caption_report.py"
