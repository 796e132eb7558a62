"""The captioning demo at a tiny size, on a machine without Java or WordNet."""

import os
import re

import numpy as np
import pytest
from snakemake.utils import update_config

from fakes import ROOT
from lexicortex import Study
from lexicortex.captioning.metrics.scores import read_caption_scores
from lexicortex.captioning.report.tables import SYSTEMS
from lexicortex.storage.config_file import read_config
from running import due, snakemake

DEMO = ROOT / "config/captioning-demo.yaml"
SUBJECT = "S<b>&1"


@pytest.fixture(scope="module", autouse=True)
def bare(tmp_path_factory):
    """An environment whose java command fails, as that of a Mac without Java does."""
    folder = tmp_path_factory.mktemp("programs")
    (folder / "java").write_text("#!/bin/sh\nexit 1\n")
    (folder / "java").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        patch.setenv("WNSEARCHDIR", str(folder))
        yield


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
    Study(config, folder).run()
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
    jobs = due(folder, changed(config, captioning={"improved": {"rerank": False}}))
    assert jobs["caption_train"] == 1
    assert not {"caption_embed", "caption_responses", "caption_openai"} & set(jobs)
    paid = changed(config, captioning={"embedding": {"provider": "openai", "model": None}})
    jobs = due(folder, paid)
    assert (jobs["caption_openai"], jobs["caption_train"]) == (1, 2)


def test_the_workflow_runs_what_the_library_left_and_the_library_reads_it(study):
    folder, config, results = study
    (results / "tables/differences.tsv").unlink()
    assert re.search(r"caption_tables +1\ncaption_report +1\n", snakemake(folder, config))
    own = Study(config, folder)
    assert own.scores().equals(read_caption_scores(results / "scores.tsv"))
    assert set(own.tests().subject) == {SUBJECT}
    own.check()
