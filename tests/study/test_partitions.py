"""Baselines and a user's own features, in joint fits, contrasts and partitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fakes import lagged
from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.statistics.partition import of_groups, subsets
from own_study import N_TRS, STORIES


@given(st.integers(2, 3), st.lists(st.floats(0, 1), min_size=7, max_size=7))
def test_the_parts_are_the_areas_of_a_venn_diagram(n_groups, sizes):
    areas = dict(zip(subsets("abc"[:n_groups]), sizes, strict=False))
    parts = of_groups("name", {own: own for own in areas}).parts
    found = [
        part.of(lambda fit: sum(v for k, v in areas.items() if {*k} & {*fit})) for part in parts
    ]
    assert found == pytest.approx([*areas.values()], abs=1e-9)


def test_planted_parts_of_three_groups_are_recovered(own):
    planted = {"unique_a": 0.3, "unique_d": 0.1, "shared_a_b+c": 0.2}
    for story in STORIES:
        x, y, both, idle = own.rng.standard_normal((4, N_TRS))
        tables = {"a": [x, both], "b": [both], "c": [idle], "d": [y]}
        for name, values in tables.items():
            table = pd.DataFrame(np.transpose(values)).add_prefix("x")
            table.assign(onset=2 * np.arange(N_TRS)).to_csv(f"{story}-{name}.csv", index=False)
        signs = np.array([[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]] * 10)
        signal = lagged(np.c_[x, y, both], [2]) * np.sqrt([*planted.values()])
        np.save(story, signal @ signs.T + np.sqrt(0.4) * own.noise())
    own.dataset["clean"] = {"detrend": False}
    study = own.study(
        features={name: f"{{story}}-{name}.csv" for name in tables},
        partitions={"three": ["a", ["b", "c"], "d"]},
        controls=[],
        directions="encoding",
        protocols="story_folds",
        ridge={"delays": 2},
        banded={"weightings": 7},
    ).run("scores", "evidence_tables")
    found = study.tests().query("contrast == 'partition'").set_index("representation").value
    assert len(found) == 7
    assert found.to_dict() == pytest.approx(dict.fromkeys(found.index, 0) | planted, abs=0.03)
    table = (study.results / "tables/partition_story_folds.md").read_text(encoding="utf-8")
    assert "| three | a or b+c | " in table


def test_a_model_is_tested_against_each_baseline_and_a_joint_fit_of_them(own, words, capsys):
    vocabulary = list(words.word.unique()[:30])
    meanings = dict(zip(vocabulary, own.rng.standard_normal((30, 4)), strict=True))
    pd.DataFrame(meanings).T[1:].to_csv("vectors.txt", sep=" ", header=False)
    for story in STORIES:
        table = pd.read_csv(f"{story}.csv").assign(
            word=lambda t: own.rng.choice(vocabulary, len(t))
        )
        table.to_csv(f"{story}.csv", index=False)
        sums = pd.DataFrame(table.word.map(meanings).tolist()).groupby(table.onset // 2).sum()
        np.save(story, np.tile(lagged(sums.to_numpy(), [2]), 10) + own.noise())
    study = own.study(
        vectors={"glove": "vectors.txt"},
        baselines=["Phonemes", "frequency"],
        controls="word_rate",
        directions="encoding",
        banded={"joint": {"low": ["phonemes", "frequency", "word_rate"]}, "weightings": 5},
        contrasts={"adds": [["glove", "low"], "low"]},
    )
    study.check()
    assert "phonemes, first: the CMU dictionary; 0 of " in capsys.readouterr().out
    scores = study.run("scores", "coverage_table").scores()
    assert dict(zip(scores.model, scores.role, strict=True)) == {
        **dict.fromkeys(["glove", "glove+low"], "model"),
        **dict.fromkeys(["phonemes", "frequency", "low"], "baseline"),
        "word_rate": "control",
    }
    tests = study.tests().query("contrast != 'chance'").set_index(["model", "against_model"])
    assert {*tests.loc["glove"].index} == {"phonemes", "frequency", "low", "word_rate"}
    assert {*tests.loc["frequency"].index} == {"word_rate"}
    assert (tests.loc["glove"].low > 0).all()
    assert tests.query("contrast == 'adds'").low.item() > 0.05
    coverage = pd.read_csv(study.results / "tables/coverage.tsv", sep="\t").set_index("features")
    n_lacking = sum((pd.read_csv(f"{s}.csv").word == vocabulary[0]).sum() for s in STORIES)
    assert coverage.not_found["glove"].sum() == n_lacking > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"partitions": {"p": [["timing", "position"], "timing"]}}, "timing is twice in"),
        ({"partitions": {"p": ["timing", "frequency"]}}, "has no features 'frequency'"),
        ({"banded": {"partition": {"p": ["timing", "position"]}}}, "under partitions"),
        ({"baselines": "envelope"}, "need dataset.audio"),
        ({"baselines": "frequency", "features": {"frequency": "{story}.npy"}}, "same name"),
        ({"audio": {"layers": 3}}, "audio has no effect"),
        ({"models": [{"id": "gpt2", "layers": 3}]}, "under in_context"),
    ],
)
def test_a_config_that_would_mislead_is_refused(own, changes, message):
    with pytest.raises(InputError, match=message):
        own.study(**changes)


def test_names_that_baselines_have_stay_free_in_a_study_without_them(own, tiny_model):
    changes = {"features": {"envelope": "{story}.npy"}, "representations": []}
    study = own.study(models=tiny_model, in_context={"baseline": {}, "audio": {}}, **changes)
    assert [own.role for own in study.settings.feature_sets[:3]] == ["model"] * 3
    assert len(study.plan().rules()["extract_features"]) == 2


def test_real_components_follow_phonemes_and_frequency(mirror, tmp_path):
    stories = ["adollshouse", "buck", "eyespy", "hangtime", "souls", "wheretheressmoke"]
    dataset = {"source": "lebel-pcs", "subjects": "UTS03", "stories": stories}
    config = {"name": "real", "mirror": mirror, "models": [], "controls": []}
    config |= {"dataset": dataset | {"words": f"{mirror}/words/{{story}}.tsv"}}
    config |= {"baselines": ["phonemes", "frequency"], "directions": "encoding"}
    r = Study(config, tmp_path).run("scores").scores().query("metric == 'r'")
    assert (r.value > 0.04).tolist() == [True, True]
