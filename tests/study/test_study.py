"""A study as an object, on three simulated stories whose voxels follow word rate at r = 0.71."""

import pickle
import sys
from dataclasses import FrozenInstanceError
from pathlib import Path

import numpy as np
import pytest

from fakes import ROOT
from lexicortex import Study
from lexicortex.errors import InputError
from own_study import STORIES
from running import run

QUICK = {"directions": "encoding", "controls": "word_rate"}


@pytest.mark.parametrize("name", ["config", "lebel-pcs-best", "captioning-demo"])
def test_a_plan_is_frozen_jobs_in_an_order_that_can_run(tmp_path, name):
    study, made = Study.from_file(ROOT / f"config/{name}.yaml", tmp_path), set()
    for job in (plan := study.plan()):
        assert all(path in made or path.exists() for path in job.inputs), job.rule
        assert made.isdisjoint(job.outputs)
        made.update(job.outputs)
        assert pickle.loads(pickle.dumps(job)) == job
        with pytest.raises(FrozenInstanceError):
            job.folder = "elsewhere"
    assert list(study.plan()) == list(plan) == plan.behind(plan.targets)
    assert not list(tmp_path.iterdir())


def test_scores_tests_and_voxels_agree_from_any_working_folder(own, monkeypatch, capsys):
    study = own.study(**QUICK, protocols=["heldout_time", "heldout_story"])
    monkeypatch.chdir(ROOT)
    study.run("scores")
    r = study.scores().query("metric == 'r'").set_index("protocol").value
    for protocol, named in {"heldout_story": None, "heldout_time": "heldout_time"}.items():
        voxels = study.voxel_scores("s", "word_rate", protocol=named)
        assert (voxels.shape, voxels.mean()) == ((40,), pytest.approx(r[protocol], abs=1e-6))
    assert r.min() > 0.6
    assert study.voxel_scores("s", "word_rate", metric="q").max() < 0.01
    assert study.tests().q.max() < 0.01
    study.check()
    assert "report_page" in (printed := capsys.readouterr().out) and " fit " not in printed
    assert Path.cwd() == ROOT
    for arguments, options, message in [
        (("s", "wordrate"), {}, "Did you mean 'word_rate'"),
        (("t", "word_rate"), {}, "no subject 't'"),
        (("s", "word_rate"), {"mapping": "bilstm"}, "no mapping 'bilstm'"),
        (("s", "word_rate"), {"metric": "r_norm"}, "no 'r_norm' for each voxel"),
    ]:
        with pytest.raises(InputError, match=message):
            study.voxel_scores(*arguments, **options)


def test_scores_of_other_settings_or_other_data_are_not_given(own):
    with pytest.raises(InputError, match=r"Call run\(\) first"):
        own.study(**QUICK).scores()
    own.study(**QUICK).run("scores")
    with pytest.raises(InputError, match="its settings differ"):
        own.study(**QUICK, ridge={"delays": 6}).scores()
    np.save("last", own.noise())
    with pytest.raises(InputError, match=r"last\.npy differs"):
        own.study(**QUICK).voxel_scores("s", "word_rate")
    assert abs(own.study(**QUICK).run("scores").voxel_scores("s", "word_rate").mean()) < 0.05


def test_a_name_does_not_make_a_control(own):
    for story in STORIES:
        np.save(f"{story}-rate", own.rate[story])
    features = dict.fromkeys(["x-shifted", "timing"], "{story}-rate.npy")
    study = own.study(directions="encoding", controls="random", features=features).run()
    roles = study.scores().set_index("model").role.to_dict()
    assert roles == {"x-shifted": "model", "timing": "model", "random": "control"}
    assert set(study.tests().query("contrast == 'control'").model) == set(features)
    assert "x-shifted (control)" not in (study.results / "tables/table4.md").read_text("utf-8")
    assert "x-shifted has the highest mean" in (study.results / "report.html").read_text("utf-8")


def test_planning_is_light_and_a_ridge_study_needs_no_torch_or_snakemake(own):
    script = f"""if True:
        import sys, lexicortex
        study = lexicortex.Study({own.config | QUICK | {"dataset": own.dataset}!r})
        study.plan().due()
        assert not {{"pandas", "scipy", "matplotlib", "sklearn"}} & set(sys.modules)
        study.run(cores=1)
        print({{"torch", "transformers", "snakemake"}} & set(sys.modules))"""
    assert run([sys.executable, "-c", script], ".").strip() == "set()"
