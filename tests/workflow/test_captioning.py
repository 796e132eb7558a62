"""The captioning demo at a tiny size, on a machine without Java or WordNet."""

import os
import re

import numpy as np
import pytest
from snakemake.utils import update_config

from fakes import ROOT
from lexicortex.captioning.scores import read_caption_scores
from lexicortex.captioning.tables import SYSTEMS
from lexicortex.settings.parsing import read_config
from running import planned, snakemake

DEMO = ROOT / "config/captioning-demo.yaml"
SUBJECT = "S<b>&1"


def bare(folder):
    """An environment whose java command fails, as that of a Mac without Java does."""
    (folder / "java").write_text("#!/bin/sh\nexit 1\n")
    (folder / "java").chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "WNSEARCHDIR": folder}


def changed(config, **changes):
    merged = {}
    for part in (config, changes):
        update_config(merged, part)
    return merged


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model):
    folder, model = tmp_path_factory.mktemp("captioning"), str(tiny_model)
    np.save(folder / "new.npy", np.random.default_rng(0).standard_normal((12, 60)))
    simulation = {"model": model, "voxels": 60, "test_images": 40, "signal": 0.6}
    config = changed(
        read_config(DEMO),
        dataset={"subjects": [SUBJECT], "sessions": 1, "simulation": simulation},
        captioning={
            "embedding": {"model": model},
            "similarity_model": model,
            "encoder": {"hidden_size": 32, "batch_size": 16},
            "decoder": {"hidden_size": 32, "epochs": 10, "learning_rate": 0.03, "dropout": 0},
            "beams": [1, 3],
            "new": {"responses": "new.npy"},
        },
    )
    snakemake(folder, config, **bare(folder))
    return folder, config, folder / "results/captioning-demo"


def test_every_system_is_scored_and_what_cannot_be_is_shown_as_missing(study):
    results = study[2]
    scores = read_caption_scores(results / "scores.tsv")
    values = scores.set_index(["metric", "system"]).value
    assert set(values["sentence_best"].dropna().index) == set(SYSTEMS)
    assert values["perplexity", "improved"] < values["perplexity", "improved_shuffled"]
    assert values["cider"].isna().all() and scores.simulated.all()
    assert scores.groupby("metric").references.max()[["cider", "sentence_first"]].tolist() == [5, 1]
    table = (results / "tables/brainhub.md").read_text(encoding="utf-8")
    assert "| missing |" in table and "Java is not installed" in table and "Simulated" in table
    assert len(read_caption_scores(results / f"new_captions/{SUBJECT}.tsv")) == 12


def test_the_manuals_example_captions_new_responses(study):
    manual = (ROOT / "docs/captioning.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    names = {"responses": np.load(study[0] / "new.npy")}
    exec(example.replace("results/captioning", str(study[2])).replace("subj01", SUBJECT), names)
    assert len(names["captions"]) == 12 and all(names["captions"])


def test_the_page_holds_both_figures_and_keeps_names_as_text(study):
    page = (study[2] / "report.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == 2
    assert "Simulated data." in page and "Some metrics are missing" in page
    assert SUBJECT not in page and "S&lt;b&gt;&amp;1" in page


def test_a_setting_reruns_only_what_depends_on_it_and_payment_needs_asking(study):
    folder, config, _ = study
    jobs = planned(
        folder, changed(config, captioning={"improved": {"rerank": False}}), **bare(folder)
    )
    assert jobs["caption_train"] == 1
    assert not {"caption_embed", "caption_responses", "caption_openai"} & set(jobs)
    paid = changed(config, captioning={"embedding": {"provider": "openai", "model": None}})
    jobs = planned(folder, paid, **bare(folder))
    assert (jobs["caption_openai"], jobs["caption_train"]) == (1, 2)


@pytest.mark.slow
def test_the_demo_beats_its_controls(tmp_path):
    snakemake(tmp_path, DEMO)
    page = (tmp_path / "results/captioning-demo/report.html").read_text(encoding="utf-8")
    assert "DreamCatcher beats both controls" in page and "Improved beats both controls" in page
