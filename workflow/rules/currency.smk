# Snakemake runs a job again by dates and by its hidden folder. Here, the plan's records decide.
# It has no public way to say so, which is why pyproject.toml bounds its version.

from snakemake.dag import DAG
from snakemake.io import _IOFile

from lexicortex.storage.records import forget

FORCED = []


async def never_newer(file, time):
    return False


async def update_by_content(dag, *arguments, plan=DAG.update_needrun, **options):
    if not hasattr(dag, "audited"):
        dag.audited, dag.workflow.dag_settings.rerun_triggers = True, frozenset()
        jobs = {PLAN.producers[Path(job.output[0])]: job for job in dag.jobs if job.output}
        FORCED.extend(
            own for own, job in jobs.items() if own.rule == "batch" and job.rule in dag.forcerules
        )
        for own, why in PLAN.stale(jobs).items():
            dag.reason(jobs[own]).params_changed = why
    await plan(dag, *arguments, **options)


if workflow.is_main_process:
    DAG.update_needrun, _IOFile.is_newer = update_by_content, never_newer


onstart:
    with without_traceback():
        STUDY.check_headers()
    forget(path for batch in FORCED for job in batch.members for path in job.outputs)


onsuccess:
    WHOLE_PLAN.remove_leftovers()
