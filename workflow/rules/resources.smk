# What a job asks of a laptop or a cluster. The profile says where the GPUs are.

import math

import psutil

from lexicortex.models.devices import has_nvidia_driver
from lexicortex.starting import needs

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


def sized(estimate, on_gpu=lambda wildcards: False):
    """A rule's resources, from a function of its wildcards and input that gives its `Needs`.

    Each retry doubles the time and adds half to the memory.
    """

    def count_gpus(wildcards, input, request):
        if not (HAS_GPUS and on_gpu(wildcards) and request == GPU_REQUEST):
            return None
        share = estimate(wildcards, input).gpu_mb / (1000 * float(SITE.get("gpu_memory_gb", 40)))
        return max(math.ceil(share), 1)

    def gres(wildcards, input):
        count = count_gpus(wildcards, input, "gres")
        return count and ":".join(filter(None, ["gpu", GPU_TYPE, str(count)]))

    def runtime(wildcards, input, attempt):
        minutes = estimate(wildcards, input).minutes
        if HAS_GPUS and on_gpu(wildcards):
            minutes = min(minutes, 15 + minutes / 10)
        return min(minutes * 2 ** (attempt - 1), int(SITE.get("most_minutes", 10**6)))

    def partition(wildcards):
        return SITE.get("gpu_partition" if HAS_GPUS and on_gpu(wildcards) else "slurm_partition")

    return {
        "mem_mb": lambda w, input, attempt: estimate(w, input).mem_mb * 1.5 ** (attempt - 1),
        "runtime": runtime,
        "gpu": lambda w, input: count_gpus(w, input, "gpu"),
        "gpu_model": lambda w: (GPU_TYPE or None) if on_gpu(w) and GPU_REQUEST == "gpu" else None,
        "gres": gres,
        "gpu_turns": lambda wildcards: 1 if on_gpu(wildcards) else None,
        "slurm_partition": partition,
    }


def always(wildcards):
    return True
