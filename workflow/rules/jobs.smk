# A rule for each class of job in the plan, and one for each stage that can be asked for.

from lexicortex.jobs.plan import STAGES

for name, jobs in PLAN.rules().items():
    like = jobs[0]

    rule:
        name:
            name
        input:
            of_job(like, lambda job: [*map(str, PLAN.seen(job.inputs))]),
        output:
            *output_patterns(like),
        log:
            f"{like.folder}/{like.log_pattern}",
        wildcard_constraints:
            **constraints(jobs),
        priority: like.priority
        group:
            of_job(like, lambda job: job.group)
        localrule: like.is_local
        conda:
            ENVIRONMENT
        threads: of_job(like, lambda job: job.threads(workflow.cores))
        resources:
            **sized(like),
        params:
            job=finder(like),
        script:
            "../scripts/run_job.py"


for stage in STAGES:

    rule:
        name:
            stage
        input:
            [*map(str, PLAN.resolve(stage))],
