import re
import shutil
import subprocess

import pytest

from fakes import ROOT
from lexicortex.hardware import needs
from running import planned, site_profile, snakemake
from small_study import assert_same_scores, write_small_study

NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"The network was used: {arguments}")

sys.addaudithook(refuse)
"""
GPU_RULES = {"transcribe", "extract_features", "fit_bilstm"}


def requests(output):
    """The resources of each job of a dry run, by its first output."""
    jobs = re.findall(r"(?s)rule (\w+):.*?output: ([^,\n]+).*?resources: ([^\n]+)", output)
    names = {path: f"fit_{path.split('/')[3]}" if rule == "fit" else rule for rule, path, _ in jobs}
    return {
        path: {"rule": names[path], **dict(re.findall(r"(\w+)=([^,]+)", own))}
        for _, path, own in jobs
    }


def test_the_paper_plans_whole_with_no_network_and_as_the_manual_says(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    jobs = planned(
        tmp_path, ROOT / "config/paper.yaml", site_profile(tmp_path), PYTHONPATH=tmp_path
    )
    assert (jobs["extract_features"], jobs["prepare_responses"]) == (20, 3)
    manual = (ROOT / "docs/clusters.md").read_text(encoding="utf-8")
    assert f"{sum(jobs.values()):,} jobs" in manual


@pytest.fixture
def llama(tmp_path):
    """A fetched checkpoint with the size of Llama 3 8B, in a file that takes no room."""
    (folder := tmp_path / "llama").mkdir()
    (folder / "config.json").write_text('{"torch_dtype": "bfloat16"}')
    with (folder / "model.safetensors").open("wb") as file:
        file.truncate(16_060_000_000)
    return folder


@pytest.mark.parametrize(
    ("site", "asked"),
    [
        ({"gpu_memory_gb": 16}, {"gpu": "2", "slurm_partition": "gpu"}),
        ({"gpu_request": "gres:a100"}, {"gres": "gpu:a100:1", "slurm_partition": "gpu"}),
        ({"gpu_partition": "none"}, {"slurm_partition": "cpu"}),
    ],
)
def test_a_model_asks_for_what_its_size_needs_as_the_profile_says(tmp_path, llama, site, asked):
    config = write_small_study(tmp_path, llama)
    config["models"] = {"id": str(llama), "dtype": "bfloat16"}
    (record := tmp_path / "results/small/models/llama/hs.json").parent.mkdir(parents=True)
    record.write_text(f'{{"folder": "{llama}"}}')
    jobs = requests(snakemake(tmp_path, config, "--dry-run", site_profile(tmp_path, site)))
    job = jobs["results/small/features/llama/hs.h5"]
    assert {key: job[key] for key in ("gpu", "gres", "slurm_partition") if key in job} == asked
    assert 16_060 < int(job["mem_mb"]) < 40_000
    on_gpu = {job["rule"] for job in jobs.values() if job["slurm_partition"] == "gpu"}
    assert on_gpu == (GPU_RULES - {"transcribe"} if "gpu" in asked.values() else set())


@pytest.mark.parametrize(
    ("estimate", "measured_mb"),
    [
        (needs.ridge(291, 3072, 81_126, 2), 350),
        (needs.ridge(291, 4 * 81_126, 768, 3), 1000),
        (needs.ridge(9394, 3072, 81_126, 1), 2580),
        (needs.ridge(9394, 4 * 81_126, 768, 1), 3780),
        (needs.bilstm(291, 768, 81_126, 450, 256), 1100),
        (needs.bilstm(291, 81_126, 768, 450, 256), 3100),
    ],
)
def test_estimates_cover_the_peaks_in_the_manual_with_little_to_spare(estimate, measured_mb):
    assert 1.1 * measured_mb < estimate.mem_mb < 1.5 * measured_mb + 1000


@pytest.mark.slow
def test_the_demo_gives_the_same_scores_on_slurm(tmp_path, demo):
    """This needs the partitions `cpu` and `gpu`, and a temporary folder that the nodes share."""
    if not shutil.which("sinfo") or subprocess.run(["sinfo"], capture_output=True).returncode:
        pytest.skip("SLURM is not up")
    site = {"slurm-no-account": True, "slurm-status-command": "squeue"}
    site |= {"slurm-init-seconds-before-status-checks": 5, "seconds-between-status-checks": 5}
    output = snakemake(tmp_path, None, site_profile(tmp_path, **site), HF_HUB_OFFLINE=1)
    assert_same_scores(tmp_path / "results/demo", demo / "results/demo", tolerance=1e-5)

    listing = ["squeue", "--noheader", "--states=all", "--format=%i %P %b %k"]
    known = subprocess.check_output(listing, text=True).splitlines()
    submitted = re.findall(r"SLURM jobid (\d+)", output)
    assert len(submitted) < 30
    on_gpu = {job["rule"] for job in requests(output).values() if job["slurm_partition"] == "gpu"}
    assert on_gpu == GPU_RULES
    # SLURM forgets a job some minutes after its end, so only the later ones are listed.
    mine = [line.split() for line in known if line.split()[0] in submitted]
    assert {job[1] for job in mine if "bilstm" in job[-1]} == {"gpu"}
    assert {job[1] for job in mine if "summaries" in job[-1]} == {"cpu"}
