# A SLURM cluster. docs/clusters.md explains each line.
executor: slurm
jobs: 100
cores: 8 # the most that one job, or one group of short jobs, asks for
local-cores: 2
retries: 2
latency-wait: 60
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy

# On a cluster without accounting, add these two lines:
# slurm-no-account: true
# slurm-status-command: squeue

default-resources:
  # slurm_account: my-lab
  slurm_partition: cpu
  gpu_partition: gpu # none, to run everything on CPUs
  gpu_request: gpu # gpu asks with --gpus=N, gres with --gres=gpu:N, and gres:a100 names a type
  gpu_memory_gb: 40 # of one GPU; a larger model gets several
  most_minutes: 1440 # no heavy job, and no group, asks for longer
  mem_mb: 1500 * attempt
  runtime: 15 * attempt

# How many short jobs share one submission.
group-components:
  ridge: 40
  bilstm: 18
  embeddings: 10

# Within a group, jobs take turns on its GPU.
resources:
  gpu_turns: 1
set-resource-scopes:
  gpu_turns: local
