import numpy as np
import pytest

from fakes import ROOT
from lexicortex import Study
from lexicortex.datasets.simulation import language_sources
from lexicortex.errors import InputError
from lexicortex.evaluation.scores import read_scores
from lexicortex.stimulus import Timing
from lexicortex.storage.config_file import read_config
from running import due

SUBJECT = "=sub 01 & $(co)'s"


@pytest.fixture(scope="module")
def study(tmp_path_factory, words, tiny_model):
    """Three stories with no repeats, at another TR, under awkward names."""
    folder, rng = tmp_path_factory.mktemp("my study"), np.random.default_rng(0)
    weights = rng.standard_normal((2, 30))
    for number, story in enumerate(["01", "NA", "third.part"]):
        own = words[words.onset // 180 == number].copy()
        own[["onset", "offset"]] -= 180 * number
        own.to_csv(folder / f"{story}.csv", sep=";", decimal=",", index=False)
        signal = language_sources(own, Timing(1.5, -3), 124)[:, :2] @ weights
        np.save(
            folder / f"{SUBJECT}-{story}.npy", 1000 + signal + rng.standard_normal(signal.shape)
        )
    dataset = {"subjects": [SUBJECT], "stories": ["01", "NA", "third.part"], "tr": 1.5, "start": -3}
    dataset |= {"words": "{story}.csv", "responses": "{subject}-{story}.npy"}
    config = {"name": "mine", "dataset": dataset, "models": [str(tiny_model)]}
    Study(config, folder).run()
    return folder, config


def test_a_study_without_repeats_runs_with_no_ceiling(study):
    results = study[0] / "results/mine"
    scores = read_scores(results / "scores.tsv")
    assert (set(scores.voxels), set(scores.metric)) == (
        {"all"},
        {"r", "r2", "cosine", "significant", "rank_accuracy", "top1", "top5"},
    )
    assert (set(scores.subject), scores.simulated.any()) == ({SUBJECT}, False)
    r = scores.query("metric == 'r' and model == 'word_rate'").value
    assert len(r) == 2
    assert r.min() > 0.3
    assert "no repeats" in (results / "tables/table4.md").read_text(encoding="utf-8")
    assert "no EV or noise ceiling" in (results / "report.html").read_text(encoding="utf-8")


def test_a_change_that_the_data_check_shares_still_reaches_the_fits(study):
    folder, config = study
    assert due(folder, config | {"heldout": {"folds": 2}})["fit_ridge"] == 4 * 3
    jobs = due(folder, config | {"dataset": config["dataset"] | {"start": -2}})
    assert (jobs["extract_features"], jobs["fit_ridge"]) == (2, 3 * 3)


def test_subjects_may_differ_in_stories_and_repeats_and_bring_their_own_features(study):
    folder, config = study
    for story in config["dataset"]["stories"]:
        scan = np.load(folder / f"{SUBJECT}-{story}.npy")
        np.save(folder / f"{story}.npy", np.roll(scan[:, :5], -2, axis=0))
        noise = np.random.default_rng(0).standard_normal((2, *scan.shape))
        np.save(folder / f"B-{story}.npy", scan + noise)
    dataset = {"subjects": [SUBJECT, "B"], "by_subject": {"B": {"stories": ["NA", "01"]}}}
    changes = {"name": "mixed", "models": [], "controls": [], "directions": "encoding"}
    changes |= {"features": {"copy": "{story}.npy"}, "dataset": config["dataset"] | dataset}
    Study(config | changes, folder).run()
    scores = read_scores(folder / "results/mixed/scores.tsv").query("metric == 'r'")
    assert scores[["subject", "voxels"]].values.tolist() == [
        [SUBJECT, "all"],
        ["B", "all"],
        ["B", "high_ev"],
    ]
    assert (set(scores.representation), scores.value.min() > 0.3) == ({"own"}, True)
    assert "third.part or 01" in (folder / "results/mixed/report.html").read_text(encoding="utf-8")


def test_wrong_data_stops_before_any_fit(study):
    folder, config = study
    wrong = config | {"name": "wrong", "models": [], "dataset": config["dataset"] | {"tr": 1}}
    with pytest.raises(InputError, match=r"after the scan\. Check dataset\.tr"):
        Study(wrong, folder).run()
    assert not (folder / "results/wrong").exists()


@pytest.mark.parametrize(
    ("name", "models"),
    [("laptop", 4), ("lebel-pcs", 1), ("lebel-pcs-best", 1), ("lebel-stories", 1.5)],
)
def test_each_shipped_config_plans_its_jobs(tmp_path, name, models):
    jobs = due(tmp_path, read_config(ROOT / f"config/{name}.yaml"))
    assert (jobs["extract_features"], jobs["prepare_responses"]) == (2 * models, 3)
