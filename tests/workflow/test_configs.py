"""A user's config, as Snakemake hands it on."""

import pytest
import yaml

from fakes import ROOT
from running import snakemake
from small_study import write_small_study

SUBJECT = "=sub 01 & $(co)'s"


@pytest.fixture
def config(tmp_path):
    config = write_small_study(tmp_path, None) | {"models": [], "controls": "word_rate"}
    (tmp_path / "A.npy").rename(tmp_path / f"{SUBJECT}.npy")
    config["dataset"]["subjects"] = SUBJECT
    return config | {"mappings": "ridge", "directions": "encoding"}


def test_no_key_of_the_demo_leaks_in_and_a_name_stays_text(tmp_path, config):
    snakemake(tmp_path, config, "results/small/config.yaml", f"results/small/lags/{SUBJECT}.tsv")
    resolved = (tmp_path / "results/small/config.yaml").read_text(encoding="utf-8")
    demo = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    dataset = demo["dataset"]
    values = [dataset["source"], *dataset["subjects"], *dataset["stories"], *demo["models"]]
    assert [value for value in values if value in resolved] == []
    assert yaml.safe_load(resolved)["protocols"] == ["heldout_time"]


def test_a_wrong_config_stops_before_any_job(tmp_path, config):
    output = snakemake(tmp_path, {"dataset": {"tr": 1}, "protocol": "heldout_time"}, check=False)
    for key in ("name", "models", "dataset.subjects", "dataset.stories"):
        assert f"{key} is missing" in output
    assert "Did you mean 'protocols'?" in output
    assert "Traceback" not in output
    (tmp_path / "story.csv").unlink()
    assert "dataset.words: story.csv does not exist" in snakemake(tmp_path, config, check=False)
    assert not (tmp_path / "results").exists()
