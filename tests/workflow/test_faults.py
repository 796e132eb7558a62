"""A run that is killed, or finds the disk full, then finishes as if nothing had happened."""

import os
import re
import signal
import subprocess
import time

import psutil
import pytest

from fakes import ROOT
from running import command_for, run, snakemake
from small_study import assert_same_scores, write_small_study

pytestmark = pytest.mark.slow
STAGES = "prepare_responses extract_features fit/ridge fit/bilstm scores score_maps report_page"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("undisturbed")
    snakemake(folder, write_small_study(folder, tiny_model))
    return folder / "results/small"


def kill_during(rule, folder, command):
    """Kill Snakemake and all its jobs, once a job of the rule has begun its own work."""
    logs, began = folder.glob("results/*/logs"), time.time()
    options = {"cwd": folder, "stderr": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen(command, **options) as process:
        while not any(log.is_file() and log.stat().st_mtime > began for log in logs):
            assert process.poll() is None, f"The run ended before {rule}."
            time.sleep(0.005)
            logs = [*folder.glob(f"results/*/logs/{rule}.log")]
            logs += folder.glob(f"results/*/logs/{rule}/**/*.log")
        jobs = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGKILL)
        psutil.wait_procs(jobs, 10)


def recover(folder, config):
    """The manual's command."""
    manual = (ROOT / "docs/reruns.md").read_text(encoding="utf-8")
    snakemake(folder, config, re.search(r"lexicortex run (--\S+) && lexicortex run", manual)[1])


def test_killed_in_each_stage(tmp_path, tiny_model, undisturbed):
    config = write_small_study(tmp_path, tiny_model)
    for rule in STAGES.split():
        kill_during(rule, tmp_path, command_for(tmp_path, config, "--cores=1"))
        recover(tmp_path, config)
    snakemake(tmp_path, config)
    assert_same_scores(tmp_path / "results/small", undisturbed)
    assert not list(tmp_path.glob("results/**/.partial*"))


def test_killed_while_transcribing_and_flattening(tmp_path, demo):
    """The demo has the stages that the small study lacks."""
    wanted = ["results/demo/transcripts/the_night_ferry.tsv", "results/demo/tables/table3.tsv"]
    for rule in ("simulate_anatomy", "prepare_anatomy", "transcribe"):
        target = "results/demo/anatomy/S1.h5" if "anatomy" in rule else wanted[0]
        kill_during(rule, tmp_path, command_for(tmp_path, None, target))
        recover(tmp_path, None)
    snakemake(tmp_path, None, *wanted, "results/demo/anatomy/S1.h5")
    for path in wanted:
        assert (tmp_path / path).read_bytes() == (demo / path).read_bytes()


def test_with_the_disk_full(tmp_path, tiny_model, undisturbed):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "none", tmp_path]).returncode:
        pytest.skip("A small disk cannot be mounted")
    try:
        config = write_small_study(tmp_path, tiny_model)
        for kilobytes in (200, 300, 420, 600, 800, 1000, 1300):
            run(["mount", "-o", f"remount,size={kilobytes}k", tmp_path], ROOT)
            assert "No space left on device" in snakemake(tmp_path, config, check=False)
        run(["mount", "-o", "remount,size=100m", tmp_path], ROOT)
        recover(tmp_path, config)
        snakemake(tmp_path, config)
        assert_same_scores(tmp_path / "results/small", undisturbed)
        # A job whose record was lost would no longer notice a change.
        summary = snakemake(tmp_path, config, "--summary").splitlines()
        assert not [line for line in summary if line.startswith("results/") and "\t-\t" in line]
    finally:
        run(["umount", tmp_path], ROOT)
