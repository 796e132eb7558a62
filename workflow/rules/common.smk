# The study, its plan, and the functions by which a rule finds each of its jobs.

import re
from collections import defaultdict
from contextlib import contextmanager

from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.jobs.batches import Schedule
from lexicortex.storage.config_file import read_config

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
    WHOLE_PLAN = STUDY.plan()
    PLAN = Schedule(WHOLE_PLAN)


def finder(like):
    """A function from a rule's wildcards to its job."""

    def find(wildcards):
        with without_traceback():
            (path,) = PLAN.resolve(f"{like.folder}/{like.patterns[0].format(**wildcards)}")
        return PLAN.producers[path]

    return find


def of_job(like, get):
    find = finder(like)
    return lambda wildcards: get(find(wildcards))


def output_patterns(like):
    """Snakemake's own report gets the page, and each table and figure."""
    for pattern in like.patterns:
        path, category = f"{like.folder}/{pattern}", Path(Path(pattern).parts[0]).stem.title()
        yield report(path, category=category) if path.endswith((".html", ".png")) else path


def constraints(jobs):
    """Any name passes in the folder of those on request, so that a mistyped one gets advice."""
    on_request, values = set(PLAN.on_request), defaultdict(set)
    for job in jobs:
        for key, name in job.wildcards.items():
            values[key].add(f"{name.split('/')[0]}/.+" if job in on_request else re.escape(name))
    return {key: f"(?:{'|'.join(sorted(own))})" for key, own in values.items()}
