# lexicortex: from audio, language models and fMRI to tables, flatmaps and a report.

from snakemake.utils import min_version

min_version("9.27")

# Snakemake takes <word> in a path for a variable. No rule uses one, and a user's name may hold it.
workflow.pathvars.apply = lambda path: path

# Snakemake would merge the demo's keys into a user's config, so load it only when there is none.
if not workflow.config_settings.configfiles:

    configfile: Path(workflow.basedir, "config", "config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/currency.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/jobs.smk"


rule all:
    default_target: True
    input:
        [*map(str, PLAN.targets)],
