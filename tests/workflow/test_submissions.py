"""What reaches sbatch, seen by a stand-in that notes its arguments and takes no job."""

import os
import shlex

import pytest
import yaml

from lexicortex import Study
from running import planned, site_profile, snakemake
from small_study import write_small_study

SBATCH = """#!/bin/sh
for argument; do case $argument in --wrap*) ;; *) printf "'%s' " "$argument";; esac; done > {}/$$
exit 1
"""


@pytest.fixture(scope="module")
def submit(tmp_path_factory, tiny_model):
    """The arguments for a model's hidden states, and for a group of BiLSTM fits."""
    folder = tmp_path_factory.mktemp("cluster")
    config = write_small_study(folder, tiny_model) | {"mappings": "bilstm", "controls": "random"}
    plan = (study := Study(config, folder)).plan()
    fits = [job.output for job in plan if job.rule == "fit" and job.labels.features.control]
    study.run("prepare_responses", "fetch_model")
    (programs := folder / "bin").mkdir()
    for name in ("sbatch", "sacct", "sacctmgr", "sinfo", "squeue", "scontrol", "scancel"):
        (programs / name).write_text(SBATCH.format("$CALLS") if name == "sbatch" else "#!/bin/sh\n")
        (programs / name).chmod(0o755)

    def run(profile):
        calls = tmp_path_factory.mktemp("calls")
        options = ["--keep-going", "--retries=0", "--slurm-no-account", profile(folder)]
        options += ["--slurm-init-seconds-before-status-checks=1"]
        targets = ["results/small/features/tiny/hs.h5", *fits]
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        snakemake(folder, config, *targets, *options, check=False, PATH=path, CALLS=calls)
        found = [" ".join(shlex.split(call.read_text())) + " " for call in calls.iterdir()]
        return [
            next(own for own in found if kind in own) for kind in ("extract_features", "bilstm")
        ]

    return run


def test_quotes_are_taken_off_and_limits_hold_for_groups_and_for_several_gpus(submit):
    site = {"gpu_partition": "'gpu-short'", "gpu_memory_gb": 1, "most_minutes": 12}
    features, fits = submit(lambda folder: site_profile(folder, site))
    assert " -p gpu-short " in features and " -p gpu-short " in fits
    assert " --gpus=2 " in features and " --nodes=1 " in features
    assert " --gpus=1 " in fits and " -t 12 " in fits


def test_without_a_gpu_partition_no_gpu_of_any_type_is_asked_for(submit):
    site = {"gpu_partition": "none", "gpu_request": "gpu:a100", "slurm_partition": "'normal'"}
    for call in submit(lambda folder: site_profile(folder, site)):
        assert " -p normal " in call and "--gpus" not in call and "--gres" not in call


def test_a_sites_own_profile_needs_no_default_resources(submit):
    def profile(folder):
        (folder / "bare").mkdir()
        settings = {"executor": "slurm", "jobs": 50}
        (folder / "bare/config.yaml").write_text(yaml.safe_dump(settings))
        return f"--workflow-profile={folder / 'bare'}"

    for call in submit(profile):
        assert " --mem " in call and " -t " in call and "--gpus" not in call


def test_a_study_is_planned_without_any_profile(tmp_path, tiny_model):
    config = write_small_study(tmp_path, tiny_model)
    assert planned(tmp_path, config, "--workflow-profile=none")["extract_features"] == 1
