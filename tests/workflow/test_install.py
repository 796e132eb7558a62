"""The demos, whole, and from new environments outside the checkout."""

import shutil

import pytest

from fakes import ROOT
from running import install_and_run_demo, snakemake
from small_study import assert_same_scores, write_small_study

pytestmark = pytest.mark.slow


def test_a_wheel_and_a_git_url_make_the_same_demo(tmp_path, demo):
    folder = install_and_run_demo(f"git+{ROOT.as_uri()}", tmp_path)
    assert_same_scores(folder / "results/demo", demo / "results/demo", tolerance=1e-5)


def test_the_captioning_demo_beats_its_controls(tmp_path):
    snakemake(tmp_path, ROOT / "config/captioning-demo.yaml")
    page = (tmp_path / "results/captioning-demo/report.html").read_text(encoding="utf-8")
    assert "DreamCatcher beats both controls" in page and "Improved beats both controls" in page


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not installed")
def test_jobs_run_in_a_conda_environment(tmp_path, tiny_model):
    config = write_small_study(tmp_path, tiny_model)
    assert "Activating conda environment" in snakemake(tmp_path, config, "--sdm", "conda")
    snakemake(tmp_path, config | {"name": "plain"}, "scores")
    assert_same_scores(tmp_path / "results/small", tmp_path / "results/plain", tolerance=1e-5)
