"""The demo, from new environments outside the checkout."""

import shutil
import sys

import pytest

from fakes import ROOT
from running import run, snakemake
from small_study import assert_same_scores, write_small_study

pytestmark = pytest.mark.slow


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_makes_the_demo(tmp_path, origin, demo):
    environment, folder = tmp_path / "environment", tmp_path / "my results"
    run([sys.executable, "-m", "venv", environment], tmp_path)
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], ROOT)
        source = next(tmp_path.glob("*.whl"))
    pip = [environment / "bin/pip", "install", "--constraint", ROOT / "envs/constraints.txt"]
    run([*pip, source], tmp_path, PYTHONPATH="")
    (package,) = environment.glob("lib/*/site-packages/lexicortex")
    run(["chmod", "-R", "a-w", package], tmp_path)
    before = listing(package)  # root may write all the same

    folder.mkdir()
    run([environment / "bin/lexicortex", "run"], folder, PYTHONPATH="")
    assert "Held-out results" in (folder / "results/demo/report.html").read_text(encoding="utf-8")
    assert_same_scores(folder / "results/demo", demo / "results/demo", tolerance=1e-5)
    assert listing(package) == before
    run(["chmod", "-R", "u+w", package], tmp_path)


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not installed")
def test_jobs_run_in_a_conda_environment(tmp_path, tiny_model):
    config = write_small_study(tmp_path, tiny_model)
    assert "Activating conda environment" in snakemake(tmp_path, config, "--sdm", "conda")
    snakemake(tmp_path, config | {"name": "plain"}, "scores")
    assert_same_scores(tmp_path / "results/small", tmp_path / "results/plain", tolerance=1e-5)
