# The study, its plan, and the functions by which a rule finds each of its jobs.

import re
from contextlib import contextmanager

from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.settings.parsing import read_config

ENVIRONMENT = str(Path(workflow.basedir, "envs", "environment.yaml"))


@contextmanager
def without_traceback():
    try:
        yield
    except InputError as error:
        raise SystemExit(str(error)) from None


with without_traceback():
    for config_file in workflow.config_settings.configfiles:
        read_config(Path(config_file))
    STUDY = Study(config)
    PLAN = STUDY.plan()
    for target in map(str, getattr(workflow.dag_settings, "targets", ())):
        if target.startswith(f"{PLAN.results}/"):
            PLAN.resolve(target)


def finder(like):
    """A function from a rule's wildcards to its job."""
    pattern = like.patterns[0]
    return lambda wildcards: PLAN.producers[Path(like.folder, pattern.format(**wildcards))]


def of_job(like, get):
    find = finder(like)
    return lambda wildcards: get(find(wildcards))


def output_patterns(like):
    """Snakemake's own report gets the page, and each table and figure."""
    for pattern in like.patterns:
        path, category = f"{like.folder}/{pattern}", Path(Path(pattern).parts[0]).stem.title()
        yield report(path, category=category) if path.endswith((".html", ".png")) else path


def constraints(jobs):
    each = [job.wildcards for job in jobs]
    values = {key: sorted({re.escape(own[key]) for own in each}) for key in each[0]}
    return {key: f"(?:{'|'.join(own)})" for key, own in values.items()}
