import pandas as pd
import pytest
import yaml

from fakes import ROOT
from lexicortex.reporting.published import PAPER_MODELS, published_table
from lexicortex.settings import parse_settings

PAPER = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
QUOTED = ROOT / "resources/published/liu-kobayashi-2026.tsv"


def compare(r, simulated=False, **changes):
    """The paper quotes 0.157 to 0.177 for GPT-2's hidden states."""
    labels = {"model": "gpt2", "representation": "hs", "mapping": "ridge", "direction": "encoding"}
    labels |= {"protocol": "repeat_split", "voxels": "high_ev", "metric": "r"}
    subjects = [f"UTS0{n + 1}" for n in range(len(r))]
    scores = pd.DataFrame({"subject": subjects, "value": r, "simulated": simulated, **labels})
    return published_table(scores, QUOTED, parse_settings(PAPER | changes))


@pytest.mark.parametrize(
    ("r", "verdict"),
    [
        ([0.15, 0.17, 0.19], "reproduced"),
        ([0.15, 0.17, 0.20], "differs"),
        ([0.14, 0.14, 0.14], "differs"),
        ([0.17], "consistent"),
        ([0.40], "differs"),
        ([0.15, 0.17, 0.19, 0.9], "reproduced"),  # the paper has no fourth subject
    ],
)
def test_only_every_cell_together_can_reproduce_a_range(r, verdict):
    own = compare(r).data.query("models == 'gpt2'").set_index("representations")
    assert own.verdict.to_dict() == {"hs": verdict, "ie": "not run"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"simulated": True}, "responses are simulated"),
        ({"dataset": PAPER["dataset"] | {"source": "lebel-pcs"}}, "not ds003020"),
        ({"ev_threshold": 0.2}, "ev_threshold departs"),
        ({"ridge": {"delays": [1, 2]}}, "ridge departs"),
    ],
)
def test_other_data_or_settings_get_no_verdict(changes, reason):
    table = compare([0.16, 0.17, 0.17], **changes)
    assert reason in table.caption
    assert ("Verdict" in table.header, set(table.data.verdict)) == (False, {""})


def test_every_quote_names_models_that_the_paper_config_runs():
    assert [model.id for model in parse_settings(PAPER).models] == PAPER_MODELS
    names = {name for names in compare([0.1]).data.models for name in names.split(", ")}
    families = {"all", "ALBERT", "BERT", "RoBERTa", "GPT-2", "LLaMA"}
    assert names - families <= {model.name for model in parse_settings(PAPER).models}
