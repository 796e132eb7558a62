# What a job asks of a laptop or a cluster. The profile says where the GPUs are.

import math

import psutil
from snakemake.resources import GroupResources

from lexicortex.hardware.devices import has_nvidia_driver
from lexicortex.hardware.needs import megabytes
from lexicortex.jobs.job import Job

SITE = dict((workflow.resource_settings.default_resources or {}).items())


def site(name, default=None, wildcards=None, input=(), attempt=1, threads=1):
    """A value under the profile's default-resources, where Snakemake takes it for an expression."""
    if name not in SITE:
        return default
    known = {"input": input, "attempt": attempt, "threads": threads}
    return SITE[name].evaluate(wildcards, **known, rulename=None, async_run=None).value


HAS_GPUS = str(site("gpu_partition")).lower() not in ("none", "false", "")
GPU_REQUEST, _, GPU_TYPE = str(site("gpu_request", "gpu")).partition(":")
MOST_MINUTES = site("most_minutes", 10**6)

if not isinstance(MOST_MINUTES, int) or MOST_MINUTES < 1:
    raise SystemExit(
        f"The profile's most_minutes is {MOST_MINUTES!r}. Expected a number, as in 90."
    )

if GPU_REQUEST not in ("gpu", "gres"):
    raise SystemExit(f"The profile's gpu_request is {GPU_REQUEST!r}. Expected gpu or gres.")

if "slurm_partition" not in SITE and workflow.local_exec:
    if "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", int(0.8 * psutil.virtual_memory().total / 1e6))
    if "gpu_turns" not in workflow.global_resources and has_nvidia_driver():
        workflow.register_resource("gpu_turns", 1)


def within_limits(*arguments, add_up=GroupResources.basic_layered, **options):
    """Snakemake adds up the times and the GPUs of a group's jobs, and has no limit for the sums."""
    total = add_up(*arguments, **options)
    if "runtime" in total:
        total["runtime"] = min(total["runtime"], MOST_MINUTES)
    return total | ({"nodes": 1} if total.get("gpu", 0) > 1 or "nodes" in total else {})


GroupResources.basic_layered = within_limits


def sized(like):
    """A heavy rule's resources. Each retry doubles the time and adds half to the memory."""
    if type(like).needs is Job.needs:
        return {}
    find = finder(like)

    def estimate(wildcards, input):
        megabytes(map(Path, input))  # Snakemake waits with a resource whose input is missing
        return find(wildcards).needs()

    def on_gpu(wildcards):
        return HAS_GPUS and find(wildcards).gpu

    def count_gpus(wildcards, input, request=GPU_REQUEST):
        if not (on_gpu(wildcards) and request == GPU_REQUEST):
            return None
        share = estimate(wildcards, input).gpu_mb / (1000 * float(site("gpu_memory_gb", 40)))
        return max(math.ceil(share), 1)

    def gres(wildcards, input):
        count = count_gpus(wildcards, input, "gres")
        return count and ":".join(filter(None, ["gpu", GPU_TYPE, str(count)]))

    def runtime(wildcards, input, attempt):
        minutes = estimate(wildcards, input).minutes
        if on_gpu(wildcards):
            minutes = min(minutes, 15 + minutes / 10)
        return min(minutes * 2 ** (attempt - 1), MOST_MINUTES)

    def partition(wildcards, input, attempt, threads):
        name = "gpu_partition" if on_gpu(wildcards) else "slurm_partition"
        return site(name, None, wildcards, input, attempt, threads)

    return {
        "mem_mb": lambda w, input, attempt: estimate(w, input).mem_mb * 1.5 ** (attempt - 1),
        "runtime": runtime,
        "gpu": lambda w, input: count_gpus(w, input, "gpu"),
        "gpu_model": lambda w: (GPU_TYPE or None) if on_gpu(w) and GPU_REQUEST == "gpu" else None,
        "gres": gres,
        "gpu_turns": lambda wildcards: 1 if find(wildcards).gpu else None,
        "slurm_partition": partition,
        # SLURM may otherwise spread the GPUs of one process over several nodes.
        "nodes": lambda w, input: 1 if (count_gpus(w, input) or 0) > 1 else site("nodes"),
    }
