"""What each change runs again. The workflow is that of a wheel, whose code a test may edit."""

import os
import shutil
import sys
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest

from running import build_wheel, planned, run, snakemake
from small_study import assert_same_scores, write_small_study

OF_SCORES = {
    "passage_table",
    "scores",
    "evidence_tables",
    "score_tables",
    "summary_figures",
    "report_page",
}


class Installed:
    def __init__(self, folder, site, config):
        self.folder, self.site, self.config = folder, site, config
        self.options = {"root": site / "lexicortex/bundle", "PYTHONPATH": site}

    def planned(self, **changes):
        """The jobs other than those that sum up the scores and record the config."""
        jobs = planned(self.folder, self.config | changes, **self.options)
        assert not jobs or "report_page" in jobs
        return {rule: n for rule, n in jobs.items() if rule not in {*OF_SCORES, "save_config"}}

    def run(self, *arguments, folder=None, **changes):
        return snakemake(folder or self.folder, self.config | changes, *arguments, **self.options)


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model):
    site, folder = tmp_path_factory.mktemp("site packages"), tmp_path_factory.mktemp("my study")
    zipfile.ZipFile(build_wheel(site)).extractall(site)
    study = Installed(folder, site, write_small_study(folder, tiny_model))
    assert study.planned()["fit_ridge"] == 3
    output = run([sys.executable, "-m", "lexicortex", "run"], folder, PYTHONPATH=site)
    assert str(site) in output
    assert (folder / "results/small/report.html").exists()
    return study


@contextmanager
def edited(path, old, new):
    """A file is known by its content, so restoring that undoes the edit."""
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))
    try:
        yield
    finally:
        path.write_text(text)


def test_no_change_and_a_comment_run_nothing(study):
    assert planned(study.folder, study.config, **study.options) == {}
    with edited(path := study.folder / "study.yaml", "name:", "# A comment\nname:"):
        assert planned(study.folder, path, **study.options) == {}


def test_a_new_model_runs_its_own_jobs(study, tiny_model):
    jobs = study.planned(models=[str(tiny_model), {"id": str(tiny_model), "name": "twin"}])
    own = {"fetch_model": 1, "extract_features": 1, "fit_ridge": 3, "fit_bilstm": 3}
    assert jobs == own | {"study_tables": 1, "score_maps": 1, "training_curves": 1}


def test_a_new_subject_runs_its_own_jobs(study):
    jobs = study.planned(dataset=study.config["dataset"] | {"subjects": ["B", "A"]})
    own = {"prepare_responses": 1, "lag_scores": 1, "fit_ridge": 3, "fit_bilstm": 3}
    shared = ["check_data", "input_checksums", "study_tables", "reliability_figures", "score_maps"]
    assert jobs == own | {"training_curves": 1} | dict.fromkeys(shared, 1)


def test_the_ev_threshold_refits_the_high_ev_decoders(study):
    views = {"study_tables": 1, "reliability_figures": 1, "score_maps": 2, "training_curves": 1}
    assert study.planned(ev_threshold=0.2) == {"fit_ridge": 1, "fit_bilstm": 1} | views


def test_the_alphas_refit_ridge(study):
    assert study.planned(ridge={"alphas": [1, 100]}) == {"fit_ridge": 3, "score_maps": 2}


def test_a_bilstm_setting_refits_the_bilstm(study):
    jobs = study.planned(bilstm=study.config["bilstm"] | {"dropout": 0.2})
    assert jobs == {"fit_bilstm": 3, "training_curves": 1}


def test_a_colour_map_redraws_the_maps(study):
    jobs = planned(study.folder, study.config | {"maps": {"colormap": "PuOr"}}, **study.options)
    assert jobs == {"score_maps": 2, "save_config": 1, "report_page": 1}


def test_an_edit_to_the_ridge_code_refits_ridge(study):
    with edited(study.site / "lexicortex/models/spectrum.py", "= 512", "= 256"):
        assert study.planned() == {"fit_ridge": 3, "score_maps": 2}


def test_an_edit_to_the_file_finder_runs_nothing(study):
    with edited(study.site / "lexicortex/datasets/finder.py", "Look for", "Search for"):
        assert study.planned() == {}


def test_a_corrected_word_spares_the_model_and_the_responses(study):
    with edited(study.folder / "story.csv", "winter", "summer"):
        jobs = study.planned()
    assert {rule: n for rule, n in jobs.items() if n > 1} == {
        "fit_ridge": 3,
        "fit_bilstm": 3,
        "score_maps": 2,
    }
    views = {"check_data", "input_checksums", "lag_scores", "study_tables", "training_curves"}
    assert {rule for rule, n in jobs.items() if n == 1} == {"extract_features", *views}


def test_a_copy_is_current_by_its_content_alone(study, tmp_path):
    """It has no hidden folder, and its inputs are newer than its results."""
    shutil.copytree(study.folder, copy := tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    for name in ("A.npy", "story.csv"):
        (copy / name).touch()
    moved = Installed(copy, study.site, study.config)
    assert planned(copy, study.config, **study.options) == {}
    assert moved.planned(ridge={"alphas": [1, 100]}) == {"fit_ridge": 3, "score_maps": 2}

    np.save(copy / "A.npy", -np.load(copy / "A.npy"))
    os.utime(copy / "A.npy", (1e9, 1e9))
    jobs = moved.planned()
    assert (jobs["prepare_responses"], jobs["fit_ridge"], jobs["fit_bilstm"]) == (1, 3, 3)
    assert "extract_features" not in jobs


def test_what_a_config_no_longer_makes_leaves_the_results(study, tmp_path):
    shutil.copytree(study.folder, copy := tmp_path / "copy")
    results = copy / "results/small"
    (results / "tables/table5 notes.md").write_text("mine")
    (results / "tables/table7.tex").write_text("edited")
    fits = sorted(results.glob("fits/**/*.h5"))
    study.run("scores", folder=copy, mappings="ridge")
    left = [*results.glob("tables/table[57]*"), *results.glob("figures/curves")]
    assert sorted(path.name for path in left) == ["table5 notes.md", "table7.tex"]
    assert (results / "tables/table4.tex").exists()
    assert sorted(results.glob("fits/**/*.h5")) == fits


def test_features_from_elsewhere_need_no_model_and_are_checked(study, tmp_path):
    shutil.copytree(study.folder / "results/small/features", tmp_path / "copied")
    for name in ("story.csv", "A.npy"):
        shutil.copy(study.folder / name, tmp_path)
    changes = {"models": "../gone/tiny", "features_from": "copied"}
    fit = "results/small/fits/ridge/A/tiny/hs/encoding-heldout_time-all.h5"
    study.run(fit, folder=tmp_path, **changes)
    assert (tmp_path / fit).read_bytes() == (study.folder / fit).read_bytes()

    changes["models"] = {"id": "../gone/tiny", "dtype": "bfloat16"}
    with edited(tmp_path / "story.csv", "winter", "summer"):
        output = snakemake(tmp_path, study.config | changes, check=False)
    assert "dtype was float32, and is bfloat16 here" in output
    assert "'summer'" in output


def test_results_after_changes_equal_those_of_a_run_from_nothing(study, tmp_path):
    changes = {"ev_threshold": 0.2, "ridge": {"alphas": [3, 300]}, "directions": "decoding"}
    changes["bilstm"] = study.config["bilstm"] | {"learning_rate": 0.1}
    with edited(study.folder / "story.csv", "winter", "summer"):
        for name in ("story.csv", "A.npy"):
            shutil.copy(study.folder / name, tmp_path)
        for folder in (study.folder, tmp_path):
            study.run("scores", folder=folder, **changes)
    assert_same_scores(study.folder / "results/small", tmp_path / "results/small")
