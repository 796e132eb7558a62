"""What each change runs again."""

import os
import shutil
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest

from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.storage.config_file import read_config
from running import due, planned, snakemake
from small_study import assert_same_scores, write_small_study

OF_SCORES = {
    "passage_table",
    "scores",
    "evidence_tables",
    "score_tables",
    "summary_figures",
    "report_page",
}


class Finished:
    def __init__(self, folder, config):
        self.folder, self.config = folder, config

    def planned(self, **changes):
        """The jobs other than those that sum up the scores and record the config."""
        jobs = due(self.folder, self.config | changes)
        assert not jobs or "report_page" in jobs
        return {rule: n for rule, n in jobs.items() if rule not in {*OF_SCORES, "save_config"}}

    def run(self, *targets, folder=None, **changes):
        return Study(self.config | changes, folder or self.folder).run(*targets, cores=1)


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("my study")
    study = Finished(folder, write_small_study(folder, tiny_model))
    assert study.planned()["fit_ridge"] == 3
    assert (study.run().results / "report.html").exists()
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
    assert planned(study.folder, study.config) == {}
    with edited(path := study.folder / "study.yaml", "name:", "# A comment\nname:"):
        assert due(study.folder, read_config(path)) == {}


def test_snakemake_and_the_library_find_the_same_jobs_due(study, tmp_path):
    shutil.copytree(study.folder, copy := tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    for name in ("responses/A.h5", "tables/table1.md"):
        (copy / "results/small" / name).unlink()
    config, jobs = study.config | {"maps": {"colormap": "PuOr"}}, Counter()
    for rule, n in due(copy, config).items():
        jobs["fit" if rule.startswith("fit_") else rule] += n
    assert planned(copy, config) == jobs
    assert (jobs["fit"], jobs["extract_features"]) == (6, 0)


def test_a_new_model_runs_its_own_jobs(study, tiny_model):
    jobs = study.planned(models=[str(tiny_model), {"id": str(tiny_model), "name": "twin"}])
    own = {"fetch_model": 1, "extract_features": 1, "fit_ridge": 3, "fit_bilstm": 3}
    assert jobs == own | {"study_tables": 1, "score_maps": 1, "training_curves": 1}


def test_a_new_subject_runs_its_own_jobs(study):
    jobs = study.planned(dataset=study.config["dataset"] | {"subjects": ["B", "A"]})
    own = {"prepare_responses": 1, "lag_scores": 1, "fit_ridge": 3, "fit_bilstm": 3}
    shared = ["check_data", "input_checksums", "study_tables", "reliability_figures", "score_maps"]
    shared += ["compare_listeners", "group_scores", "group_summary", "listener_figure"]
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
    jobs = due(study.folder, study.config | {"maps": {"colormap": "PuOr"}})
    assert jobs == {"score_maps": 2, "save_config": 1, "report_page": 1}


@pytest.mark.parametrize(
    ("file", "old", "new", "jobs"),
    [
        ("models/spectrum.py", "= 512", "= 256", {"fit_ridge": 3, "score_maps": 2}),
        ("models/spectrum.py", "Eigenvalues in a band", "How many", {}),
        ("models/spectrum.py", "# Weigh each", "# Scale each", {}),
        ("datasets/finder.py", "self.absent.add(path)", "self.absent |= {path}", {}),
        ("jobs/fits.py", "sum(lengths) if", "2 * sum(lengths) if", {}),
        ("features/word_rate.py", "np.ones", "2 * np.ones", {"lag_scores": 1}),
    ],
)
def test_an_edit_to_the_code_runs_what_calls_it(study, package, file, old, new, jobs):
    with edited(package / file, old, new):
        assert study.planned() == jobs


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
    moved = Finished(copy, study.config)
    assert due(copy, study.config) == {}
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


def test_a_map_on_request_stays_for_as_long_as_it_is_current(study, tmp_path):
    shutil.copytree(study.folder, copy := tmp_path / "copy")
    study.run(target := "results/small/figures/maps/A/ridge/heldout_time/tiny.png", folder=copy)
    study.run("scores", folder=copy)
    assert (copy / target).exists()
    study.run("scores", folder=copy, ridge={"alphas": 5})
    assert not (copy / target).exists()


def test_a_failed_fit_leaves_no_score_that_passes_for_current(study, tmp_path):
    shutil.copytree(study.folder, copy := tmp_path / "copy")
    wild = {"bilstm": study.config["bilstm"] | {"learning_rate": 1, "weight_decay": 1e30}}
    with pytest.raises(InputError, match="diverged"):
        study.run(folder=copy, **wild)
    assert "Traceback" in next(copy.glob("results/*/logs/fit/bilstm/**/enc*.log")).read_text()
    assert Finished(copy, study.config).planned() == {"fit_bilstm": 1, "training_curves": 1}
    with pytest.raises(InputError, match="out of date"):
        Study(study.config | wild, copy).scores()


def test_features_from_elsewhere_need_no_model_and_are_checked(study, tmp_path):
    shutil.copytree(study.folder / "results/small/features", tmp_path / "copied")
    for name in ("story.csv", "A.npy"):
        shutil.copy(study.folder / name, tmp_path)
    changes = {"models": "../gone/tiny", "features_from": "copied"}
    fit = "results/small/fits/ridge/A/tiny/hs/encoding-heldout_time-all.h5"
    study.run(fit, folder=tmp_path, **changes)
    assert (tmp_path / fit).read_bytes() == (study.folder / fit).read_bytes()

    changes["models"] = {"id": "../gone/tiny", "dtype": "bfloat16"}
    with edited(tmp_path / "story.csv", "winter", "summer"), pytest.raises(InputError) as error:
        study.run(folder=tmp_path, **changes)
    output = str(error.value)
    assert "dtype was float32, and is bfloat16 here" in output
    assert "'summer'" in output


def test_results_after_changes_equal_those_of_a_run_from_nothing(study, tmp_path):
    changes = {"ev_threshold": 0.2, "ridge": {"alphas": [3, 300]}, "directions": "decoding"}
    changes["bilstm"] = study.config["bilstm"] | {"learning_rate": 0.1}
    with edited(study.folder / "story.csv", "winter", "summer"):
        for name in ("story.csv", "A.npy"):
            shutil.copy(study.folder / name, tmp_path)
        snakemake(study.folder, study.config | changes, "scores")
        study.run("scores", folder=tmp_path, **changes)
    assert_same_scores(study.folder / "results/small", tmp_path / "results/small")
