import pandas as pd
import pytest

from lexicortex.evaluation.scores import read_scores
from running import planned, snakemake


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    snakemake(folder)
    return folder


@pytest.fixture
def results(folder):
    return folder / "results/demo"


def ridge_scores(results, direction, protocol, metric="r"):
    scores = read_scores(results / "scores.tsv").query("mapping == 'ridge' and voxels == 'high_ev'")
    own = scores.query("direction == @direction and protocol == @protocol and metric == @metric")
    return own.groupby(["model", "representation"]).value.mean()


def test_every_table_and_figure_is_made_and_marked_as_simulated(results):
    for number in ["1", "2", "3", "4", "6", "4_heldout_time", "6_heldout_time"]:
        for suffix in ("tsv", "md", "tex"):
            text = (results / f"tables/table{number}.{suffix}").read_text(encoding="utf-8")
            assert number == "2" or "simulated" in text.lower()
    for number in (1, 2):
        assert (results / f"figures/figure{number}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"figures/figure{number}.pdf").read_bytes().startswith(b"%PDF")
    assert read_scores(results / "scores.tsv").simulated.all()
    assert pd.read_csv(results / "tables/table3.tsv", sep="\t").left_out.tolist() == [2, 2]


@pytest.mark.parametrize("direction", ["encoding", "decoding"])
def test_models_find_the_planted_signal_and_random_does_not(results, direction):
    scores = ridge_scores(results, direction, "heldout_time")
    assert abs(scores["random", "control"]) < 0.03
    assert scores.drop("random").min() > 0.03


def test_random_wins_under_the_protocol_of_the_paper(results):
    assert ridge_scores(results, "encoding", "repeat_split").idxmax() == ("random", "control")


def test_a_finished_study_has_nothing_to_do_even_from_its_saved_config(folder, results):
    assert planned(folder) == planned(folder, results / "config.yaml") == {}


def test_a_new_threshold_refits_only_the_high_ev_decoders(folder):
    jobs = planned(folder, None, "--config", "ev_threshold=0.2")
    assert jobs["fit_ridge"] == 2 * 6 * 2
    assert not {"extract_features", "prepare_responses"} & set(jobs)
