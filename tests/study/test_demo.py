import re

import pandas as pd
import pytest

from fakes import ROOT
from lexicortex import Study
from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.scores import read_scores
from lexicortex.storage.config_file import read_config
from running import due, planned, snakemake

# Its second subject and model would only add time, and the command's tests cover Whisper.
CONFIG = read_config(ROOT / "config/config.yaml") | {"transcription": None}
CONFIG["dataset"]["subjects"], CONFIG["models"] = "SIM01", CONFIG["models"][:1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    Study(CONFIG, folder).run()
    return folder


@pytest.fixture
def results(folder):
    return folder / "results/demo"


def mean_r(results, mapping, direction, protocol):
    scores = read_scores(results / "scores.tsv").query("metric == 'r' and voxels == 'high_ev'")
    own = scores.query("mapping == @mapping and direction == @direction and protocol == @protocol")
    return own.groupby(["model", "representation"]).value.mean()


def test_every_table_and_figure_is_made_and_marked_as_simulated(results):
    for number in [*"1234567", *(f"{n}_heldout_time" for n in "4567")]:
        for suffix in ("tsv", "md", "tex"):
            text = (results / f"tables/table{number}.{suffix}").read_text(encoding="utf-8")
            assert number == "2" or "simulated" in text.lower()
    others = ("figure3_heldout_time", "difference", "ev", "lags", "heldout_time", "curves/SIM01")
    for name in (*(f"figure{number}" for number in "1234"), *others):
        assert (results / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert read_scores(results / "scores.tsv").simulated.all()
    assert pd.read_csv(results / "tables/table3.tsv", sep="\t").left_out.tolist() == [2]


@pytest.mark.parametrize("direction", ["encoding", "decoding"])
@pytest.mark.parametrize("mapping", ["ridge", "bilstm"])
def test_models_find_the_planted_signal_and_random_does_not(results, mapping, direction):
    scores = mean_r(results, mapping, direction, "heldout_time")
    assert abs(scores["random", "control"]) < 0.03
    # The BiLSTM has 120 TRs to train on, which is too few for any but the one-dimensional set.
    learned = scores.drop("random") if mapping == "ridge" else scores[["word_rate"]]
    assert learned.min() > 0.03


def test_the_report_stands_alone_and_gives_no_verdict_on_simulated_data(results):
    page = (results / "report.html").read_text(encoding="utf-8")
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^#"][^"]*)', page)} == {"data:"}
    assert page.count("<img") == len(list(results.glob("figures/**/*.png")))
    assert page.index("Simulated data.") < page.index("Held-out results") < page.index("Table 4")
    assert "No verdict, because the responses are simulated." in page
    assert "as expected, in 1 of 1 subject" in page
    assert "Of the baselines, frequency has r = " in page
    assert "The contrast beyond_frequency, distilgpt2 HS less frequency (baseline), is −0." in page


def test_the_simulated_signal_lies_in_the_language_regions_of_s1(results):
    regions = pd.read_csv(results / "tables/regions/SIM01.tsv", sep="\t").query(
        "model == 'word_rate' and mapping == 'ridge' and protocol == 'heldout_time'"
    )
    r = regions.query("metric == 'r' and voxels == 'all'").set_index("region").value
    assert r[["AC", "Broca"]].min() > 0.1 > r[["V1", "V2", "M1F"]].max()


def test_snakemake_makes_its_own_report(folder):
    snakemake(folder, CONFIG, "--report", "snakemake.html")
    assert "figure3.png" in (folder / "snakemake.html").read_text(encoding="utf-8")


def test_random_wins_under_the_protocol_of_the_paper(results):
    assert mean_r(results, "ridge", "encoding", "repeat_split").idxmax() == ("random", "control")


def test_a_finished_study_has_nothing_to_do_even_from_its_saved_config(folder, results):
    assert planned(folder, CONFIG) == due(folder, read_config(results / "config.yaml")) == {}


def test_a_new_seed_fits_only_itself(folder):
    jobs = due(folder, CONFIG | {"bilstm": CONFIG["bilstm"] | {"seeds": [0, 1]}})
    assert jobs["fit_bilstm"] == 5 * 2 * 3
    assert "fit_ridge" not in jobs


def test_only_the_protocol_of_the_paper_keeps_the_last_epoch(results):
    folder = results / "fits/bilstm/SIM01/random/control"
    for split in read_fit(folder / "encoding-repeat_split-all-seed0.h5").splits:
        assert split["epoch_kept"] == len(split["validation_loss"]) > 15
    for split in read_fit(folder / "encoding-heldout_time-all-seed0.h5").splits:
        assert split["epoch_kept"] == split["validation_loss"].argmin() + 1
