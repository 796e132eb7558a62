# Snakemake runs a job again by dates and by its hidden folder. Here, content decides instead.
# It has no public way to say so, which is why pyproject.toml bounds its version.

from snakemake.dag import DAG
from snakemake.io import _IOFile

from lexicortex.records import Audit, remove_leftovers


async def never_newer(file, time):
    return False


async def update_by_content(dag, *arguments, plan=DAG.update_needrun, **options):
    if not hasattr(dag, "audit"):
        dag.audit = Audit()
        dag.workflow.dag_settings.rerun_triggers = frozenset()
        for job in dag.jobs:
            files = (list(map(str, own)) for own in (job.output, job.input))
            if why := dag.audit.why_stale(*files, lambda: job.params):
                dag.reason(job).params_changed = why
    await plan(dag, *arguments, **options)


if workflow.is_main_process:
    DAG.update_needrun, _IOFile.is_newer = update_by_content, never_newer


onsuccess:
    asked_for = [path for job in workflow.dag.jobs for path in job.output]
    remove_leftovers(RESULTS, [*SHOWN, *asked_for], ON_REQUEST)
