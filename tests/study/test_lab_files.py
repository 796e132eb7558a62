"""Whole studies from files as they were published."""

import pandas as pd
import pytest

from fakes import ROOT
from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.storage.config_file import read_config
from running import due as due_jobs

REGIONS = ["LATL", "RATL", "LPTL", "LIPL", "LPreM", "LIFG"]


def test_an_alice_subject_runs_with_a_config_alone(tmp_path, mirror, capsys):
    scans = mirror / "alice/alice_data_shared"
    (grid,) = mirror.glob("alice/alice_stim_shared/*.TextGrid")
    dataset = {"subjects": "s18", "stories": "alice", "tr": 2, "start": 20, "words": grid}
    dataset |= {"responses": scans / "10mm/{subject}-timecourses.txt", "target_names": REGIONS}
    dataset |= {"confounds": scans / "{subject}-rp_*.txt"}
    config = {"name": "alice", "dataset": dataset, "models": [], "directions": "encoding"}
    with pytest.raises(InputError, match=r"372 rows.*confounds_trim to \[10, 0\]"):
        Study(config, tmp_path).check()
    dataset["confounds_trim"] = [10, 0]
    (study := Study(config, tmp_path)).check()
    assert "2,127 words read" in capsys.readouterr().out
    study.run()
    table = pd.read_csv(study.results / "tables/regions/s18.tsv", sep="\t")
    r = table.query("model == 'word_rate' and metric == 'r' and voxels == 'all'").set_index(
        "region"
    )
    assert r.value[REGIONS].tolist() == pytest.approx(
        study.voxel_scores("s18", "word_rate"), abs=1e-6
    )
    assert '<td style="text-align:left">LPreM</td>' in (study.results / "report.html").read_text()

    dataset["target_names"] = [name.lower() for name in REGIONS]
    due = due_jobs(tmp_path, config)
    assert "name_targets" in due and not {"fit_ridge", "prepare_responses"} & {*due}


def test_the_sections_of_one_table_are_stories(own):
    before = own.scores("word_rate")
    parts = {story: pd.read_csv(f"{story}.csv") for story in own.dataset["stories"]}
    table = pd.concat(parts, names=["part"]).reset_index("part")
    table.assign(onset=1000 * table.onset, offset=1000 * table.offset).to_csv("all.csv")
    own.dataset |= {"words": "all.csv", "word_format": {"section": "{story}", "unit": "ms"}}
    pd.testing.assert_series_equal(own.scores("word_rate"), before, atol=1e-6)
    own.dataset["by_story"] = {"last": {"word_format": {"section": "lost"}}}
    assert "has no section 'lost'. Did you mean 'last'?" in own.problems()


def test_alices_group_has_the_known_isc_and_word_rate(tmp_path, mirror):
    config = read_config(ROOT / "config/alice.yaml") | {"mirror": mirror, "controls": "word_rate"}
    config |= {"models": [], "in_context": {}, "contrasts": {}, "baselines": [], "banded": {}}
    table = Study(config, tmp_path).run("group_scores").group().set_index(["metric", "region"])
    isc, r = table.loc["isc"], table.loc["r"]
    assert isc.value[REGIONS].tolist() == pytest.approx(
        [0.253, 0.202, 0.381, 0.233, 0.216, 0.18], abs=0.002
    )
    assert r.value["all"] == pytest.approx(0.079, abs=0.015) and r.value.idxmax() == "LPTL"
    assert r.n_subjects["all"] == 27 and r.p["all"] < 0.05
