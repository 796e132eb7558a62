# What a job asks of a laptop or a cluster. The profile says where the GPUs are.

import math

import psutil

from lexicortex.hardware.devices import has_nvidia_driver
from lexicortex.hardware.needs import megabytes
from lexicortex.jobs.job import Job

SITE = {name: own.raw for name, own in workflow.resource_settings.default_resources.items()}
HAS_GPUS = str(SITE.get("gpu_partition", "none")).lower() != "none"
GPU_REQUEST, _, GPU_TYPE = str(SITE.get("gpu_request", "gpu")).partition(":")

if GPU_REQUEST not in ("gpu", "gres"):
    raise SystemExit(f"The profile's gpu_request is {GPU_REQUEST!r}. Expected gpu or gres.")

if "slurm_partition" not in SITE and workflow.local_exec:
    if "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", int(0.8 * psutil.virtual_memory().total / 1e6))
    if "gpu_turns" not in workflow.global_resources and has_nvidia_driver():
        workflow.register_resource("gpu_turns", 1)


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

    def count_gpus(wildcards, input, request):
        if not (on_gpu(wildcards) and request == GPU_REQUEST):
            return None
        share = estimate(wildcards, input).gpu_mb / (1000 * float(SITE.get("gpu_memory_gb", 40)))
        return max(math.ceil(share), 1)

    def gres(wildcards, input):
        count = count_gpus(wildcards, input, "gres")
        return count and ":".join(filter(None, ["gpu", GPU_TYPE, str(count)]))

    def runtime(wildcards, input, attempt):
        minutes = estimate(wildcards, input).minutes
        if on_gpu(wildcards):
            minutes = min(minutes, 15 + minutes / 10)
        return min(minutes * 2 ** (attempt - 1), int(SITE.get("most_minutes", 10**6)))

    return {
        "mem_mb": lambda w, input, attempt: estimate(w, input).mem_mb * 1.5 ** (attempt - 1),
        "runtime": runtime,
        "gpu": lambda w, input: count_gpus(w, input, "gpu"),
        "gpu_model": lambda w: (GPU_TYPE or None) if on_gpu(w) and GPU_REQUEST == "gpu" else None,
        "gres": gres,
        "gpu_turns": lambda wildcards: 1 if find(wildcards).gpu else None,
        "slurm_partition": lambda w: SITE.get("gpu_partition" if on_gpu(w) else "slurm_partition"),
    }
