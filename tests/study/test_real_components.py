import pytest

from fakes import ROOT
from lexicortex import Study
from lexicortex.storage.config_file import read_config

# From a separate implementation of the same analysis.
EXPECTED = {("gpt2", "hs"): 0.200, ("word_rate", "control"): 0.078}


@pytest.mark.real
def test_encoding_of_uts03_on_an_unseen_story(tmp_path, mirror):
    config = read_config(ROOT / "config/lebel-pcs.yaml") | {"mirror": str(mirror)}
    config["dataset"] |= {"words": f"{mirror}/words/{{story}}.tsv", "subjects": ["UTS03"]}
    config |= {"directions": "encoding", "representations": "hs", "controls": "word_rate"}
    scores = Study(config, tmp_path).run().scores().query("metric == 'r'")
    r = scores.set_index(["model", "representation"]).value
    assert r.to_dict() == pytest.approx(EXPECTED, abs=0.015)
