import re

import pytest

from fakes import ROOT
from lexicortex.errors import InputError
from lexicortex.settings.captioning import CaptionSettings
from lexicortex.settings.parsing import config_keys, parse_as
from lexicortex.storage.config_file import read_config

NSD = {"source": "nsd", "subjects": ["subj01"]}


def test_the_manual_lists_every_key_and_no_other():
    page = (ROOT / "docs/captioning.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"^\| `([\w.]+)` \|", page.partition("## Config")[2], re.MULTILINE))
    keys = set(config_keys(CaptionSettings))
    assert listed == {key for key in keys if not any(k.startswith(f"{key}.") for k in keys)}


@pytest.mark.parametrize("name", ["captioning", "captioning-demo"])
def test_no_shipped_config_pays_or_agrees_to_terms(name):
    study = parse_as(CaptionSettings, read_config(ROOT / f"config/{name}.yaml"))
    assert study.captioning.embedding.provider == "local"
    assert not study.dataset.agree_to_nsd_terms
    assert parse_as(CaptionSettings, study.model_dump()) == study


@pytest.mark.parametrize(
    ("dataset", "captioning", "message"),
    [
        (NSD | {"subjects": ["subj1"]}, {}, "Use subj01 to subj08"),
        (NSD | {"test": 0.2}, {}, "test has no effect with the source 'nsd'"),
        ({"subjects": ["a"], "responses": "a.npy"}, {}, "needs dataset.captions"),
        ({"subjects": ["a", "b"], "responses": "a.npy", "captions": "c"}, {}, "needs {subject}"),
        (NSD, {"embedding": {"model": "text-embedding-3-small"}}, "set provider: openai"),
        (NSD, {"embedding": {"provider": "openai", "batch_size": 5000}}, "2048"),
        (NSD, {"decoder": {"epoch": 3}}, "Did you mean 'epochs'"),
    ],
)
def test_a_wrong_config_says_what_to_do(dataset, captioning, message):
    with pytest.raises(InputError, match=message):
        parse_as(CaptionSettings, {"name": "study", "dataset": dataset, "captioning": captioning})
