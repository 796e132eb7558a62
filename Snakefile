"""lexicortex: from words, language models and fMRI to tables and figures."""

from snakemake.utils import min_version

min_version("9.0")

# Snakemake would merge the demo's keys into a user's config, so load it only when there is none.
if not workflow.config_settings.configfiles:

    configfile: Path(workflow.basedir, "config", "config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/reporting.smk"


rule all:
    default_target: True
    input:
        rules.save_config.output,
        rules.scores.output,
        expand("{results}/tables/table{n}.tsv", results=RESULTS, n=[1, 2, 3, *SCORE_TABLES]),
        expand("{results}/figures/figure{n}.png", results=RESULTS, n=[1, 2]),
        expand(f"{CURVES}.png", subject=DATASET.subjects) if "bilstm" in STUDY.mappings else [],
