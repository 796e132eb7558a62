from pathlib import Path

import numpy as np
import pytest
import yaml

from fakes import ROOT
from lexicortex.errors import InputError
from lexicortex.settings import StudySettings, parse_settings
from lexicortex.settings.captioning import CaptionSettings
from lexicortex.settings.parsing import config_keys, parse_as

DATASET = {"source": "simulated", "subjects": ["A", "B"], "stories": ["one"]}
LOCAL = {"source": "local", "words": "w.tsv", "responses": "{subject}.npy", "tr": 1, "start": 0}


def study(dataset=None, **changes):
    config = {"name": "s", "dataset": DATASET | (dataset or {}), "models": ["org/gpt2"]}
    return parse_settings(config | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"modles": []}, "modles is not a setting. Did you mean 'models'"),
        ({"subjects": ["A"]}, "Did you mean 'dataset.subjects'"),
        ({"ridge": {"Delays": [1]}}, "ridge.Delays is not a setting. Did you mean 'delays'"),
        ({"models": [{"id": "a", "revison": "b"}]}, "Did you mean 'revision'"),
        ({"protocols": ["heldout-time"]}, "protocols: 'heldout-time' .* mean 'heldout_time'"),
        ({"protocols": ["heldout_story"]}, "at least two dataset.stories"),
        ({"protocols": ["repeat_split"], "controls": []}, "without the 'random' control"),
        ({"maps": {"model": "gtp2"}}, "maps.model: .* mean 'gpt2'"),
        ({"maps": {"colormap": "Viridis"}}, "maps.colormap: .* mean 'viridis'"),
        ({"dataset": LOCAL | {"anatomy": {"mask": "m.nii"}}}, "needs dataset.anatomy.order"),
        ({"dataset": LOCAL | {"anatomy": {"regions": "r.nii"}}}, "needs dataset.anatomy.mask"),
        ({"dataset": {"anatomy": {"regions": "r.nii"}}}, "regions has no effect"),
        ({"in_context": {"hs": {}}}, "cannot name a representation"),
        ({"in_context": {"a": {"layer": 8}}}, "Did you mean 'layers'"),
        ({"in_context": {"a": {"layers": "8-10"}}}, "in_context.a.layers: found '8-10'.* or all"),
        ({"in_context": {"a": {"models": "gtp2"}}}, "Did you mean 'gpt2'"),
        ({"representations": []}, "in no representations"),
        ({"banded": {"joint": {"j": ["gpt2", "timing"]}}}, "Did you mean 'gpt2/"),
        ({"banded": {"partition": "gpt2"}, "directions": "decoding"}, "needs the direction"),
        (
            {
                "in_context": {"a": {"layers": "all"}},
                "banded": {"joint": {"j": ["gpt2/a", "timing"]}},
            },
            "chooses among layers",
        ),
        ({"mappings": "bilstm", "bilstm": {"seeds": [*range(9000)]}}, "limit is 100,000"),
        ({"ev_threshold": 10}, "ev_threshold: found 10"),
        ({"ridge": {"alphas": [0]}}, "ridge.alphas: found 0"),
        ({"ridge": {"delays": [True]}}, "ridge.delays: .* not a switch"),
        ({"ridge": 3}, "ridge: found 3, but expected keys"),
        ({"name": "../up"}, "name: '../up' cannot be a name"),
        ({"models": ["a/gpt2", "b/GPT2"]}, "same name"),
        ({"models": ["org/random"]}, "control's name"),
        ({"dataset": {"subjects": [1]}}, "dataset.subjects: found 1.* quotes"),
        ({"dataset": {"subjects": "A, B"}}, r"Write a list as \[first, second\]"),
        ({"dataset": {"subjects": ["A", "a"]}}, "listed twice"),
        ({"dataset": {"subjects": []}}, "dataset.subjects"),
        ({"dataset": {"test_story": "onee"}}, "Did you mean 'one'"),
        (
            {"dataset": {"source": "local"}},
            "needs dataset.words or .*; dataset.responses or .*; dataset.tr",
        ),
        ({"dataset": LOCAL | {"responses": "r.npy"}}, "needs {subject}"),
        ({"dataset": LOCAL | {"words": "{Story}.tsv"}}, "Did you mean 'story'"),
        ({"dataset": {"responses": "{subject}.npy"}}, "dataset.responses has no effect"),
    ],
)
def test_a_mistake_is_named_with_its_fix(changes, message):
    with pytest.raises(InputError, match=message):
        study(**changes)


def test_lists_every_mistake_at_once():
    with pytest.raises(InputError, match=r"(?s)seed: found -1.*colour is not"):
        study(seed=-1, colour="red")


def test_takes_values_as_people_type_them():
    typed = study({"subjects": "A", "tr": "1.5"}, representations="HS", ridge=None, seed="3")
    assert typed == study({"subjects": ["A"], "tr": 1.5}, representations=["hs"], seed=3)


def test_takes_values_as_a_notebook_has_them():
    ridge = {"alphas": np.logspace(1, 2, 2), "delays": range(1, 3)}
    own = study({"words": Path("a/{story}.tsv")}, models=Path("m/gpt2"), ridge=ridge)
    ridge = {"alphas": [10, 100], "delays": [1, 2]}
    assert own == study({"words": "a/{story}.tsv"}, models="m/gpt2", ridge=ridge)


def test_the_default_protocol_is_held_out():
    assert study().protocols == ["heldout_time"]
    several = study({"stories": ["one", "two"]})
    assert (several.protocols, several.dataset.test_story) == (["heldout_story"], "two")


@pytest.mark.parametrize(("tr", "delays"), [(2, [1, 2, 3, 4]), (3, [1, 2, 3]), (1, [*range(2, 9)])])
def test_the_default_delays_span_the_response_at_any_tr(tr, delays):
    assert study({"tr": tr}).ridge.delays == delays


def test_the_gap_covers_the_delays_and_the_margin():
    assert study({"tr": 1.5}, ridge={"delays": [2, 6]}).gap == 6 + 6


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_each_shipped_config_survives_being_saved(path):
    kind = CaptionSettings if "captioning" in path.name else StudySettings
    shipped = parse_as(kind, yaml.safe_load(path.read_text()))
    assert parse_as(kind, shipped.model_dump()).model_dump() == shipped.model_dump()


def test_every_key_is_documented():
    manual = (ROOT / "config/README.md").read_text(encoding="utf-8")
    assert [key for key in config_keys() if f"`{key}`" not in manual] == []
