import json

import pytest

from fakes import ROOT
from lexicortex.evaluation.scores import read_scores
from running import snakemake

# From a separate implementation of the same analysis.
EXPECTED = {("gpt2", "hs"): 0.200, ("word_rate", "control"): 0.078}


def test_encoding_of_uts03_on_an_unseen_story(tmp_path, mirror):
    dataset = json.dumps({"words": f"{mirror}/words/{{story}}.tsv", "subjects": ["UTS03"]})
    changes = [f"mirror={mirror}", f"dataset={dataset}", "directions=encoding"]
    changes += ["representations=hs", "controls=word_rate"]
    snakemake(tmp_path, ROOT / "config/lebel-pcs.yaml", "--config", *changes)
    scores = read_scores(tmp_path / "results/lebel-pcs/scores.tsv").query("metric == 'r'")
    r = scores.set_index(["model", "representation"]).value
    assert r.to_dict() == pytest.approx(EXPECTED, abs=0.015)
