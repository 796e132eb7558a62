import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicortex.captioning.data.averaging import standardize
from lexicortex.captioning.data.caption_tables import read_caption_table
from lexicortex.captioning.data.stimuli import draw
from lexicortex.errors import InputError

CLEAN = 'image,caption,split,category\n01,"A dog, asleep.",train,animal\n02,=A cat,test,\n'


def read(tmp_path, text):
    (tmp_path / "captions.csv").write_text(text, encoding="utf-8")
    return read_caption_table(tmp_path / "captions.csv").to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("dog, ", "dog,\n"),
        "\ufeffMy captions\n\nSplit;Image ID;Category;CAPTION\r\n"
        "Training;01;animal; A dog,  asleep.\r\n;;;\r\nTEST;02;;'=A cat\r\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, text):
    expected = [["01", "A dog, asleep.", "train", "animal"], ["02", "=A cat", "test", ""]]
    assert read(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("01,A puppy,test,animal", "the split 'train' and also 'test'"),
        ("03,A fox,,animal", "line 4: '' is not a split"),
        ("03,A fox,tset,animal", "Did you mean 'test'"),
        ("03,,train,animal", "line 4: the caption is empty"),
        ("03,A fox, running,train,animal", "Put quotes"),
        (f"03,{'long ' * 101},train,", "at most 500"),
        ("a,A fox,train,\nA,A fox,test,", "Spell each one way"),
        ('03,"A fox asleep,train,', "line 4: a quotation mark is not closed"),
        ("03,A fox\0,train,", "control character"),
        ("image,caption,split,category", "header appears again"),
    ],
)
def test_a_doubtful_row_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"{CLEAN}{row}\n")


@pytest.fixture
def own(tmp_path):
    """Sixty images shown twice, whose first voxel holds the image's number."""
    shown = np.random.default_rng(0).permutation(120) % 60
    np.save(tmp_path / "trials.npy", np.c_[shown, np.arange(120) % 5, np.ones(120)])
    table = pd.DataFrame({"image": shown, "caption": [f"Picture {i}" for i in shown]})
    table.to_csv(tmp_path / "rows.csv", index=False)
    table.drop_duplicates().to_csv(tmp_path / "captions.csv", index=False)
    return {"responses": str(tmp_path / "trials.npy"), "captions": str(tmp_path / "rows.csv")}


def test_the_rows_of_one_table_or_of_two_name_the_trials(own, prepare, tmp_path):
    sides = prepare(**own)
    apart = prepare(**own | {"trials": own["captions"], "captions": str(tmp_path / "captions.csv")})
    assert [len(side.images) for side in sides.values()] == [49, 5, 6]
    numbers = [int(image) for side in sides.values() for image in side.images]
    assert sorted(numbers) == list(range(60))
    first_voxel = np.concatenate([side.responses[:, 0] for side in sides.values()])
    assert np.corrcoef(numbers, first_voxel)[0, 1] == pytest.approx(1)
    for name, side in sides.items():
        assert side.references == apart[name].references == [[f"Picture {i}"] for i in side.images]
        np.testing.assert_array_equal(side.responses, apart[name].responses)


def test_an_array_that_does_not_fit_its_table_is_refused_before_any_job(own, sources_of):
    np.save(own["responses"], np.load(own["responses"]).T)
    with pytest.raises(InputError, match=r"\(3, 120\).*120 trials.*Transpose"):
        sources_of(**own)


def test_a_trial_of_nan_is_refused_and_a_voxel_of_nan_is_zero():
    values, basis = np.random.default_rng(0).standard_normal((20, 4)), np.ones(20, bool)
    values[:, 1] = np.nan
    assert standardize(values, basis, "run").std(axis=0) == pytest.approx([1, 0, 1, 1])
    values[6] = np.nan
    with pytest.raises(InputError, match="run: trial 7"):
        standardize(values, basis, "run")


@given(st.lists(st.text("ab é0"), unique=True), st.randoms())
def test_the_split_does_not_depend_on_the_order_of_the_rows(images, random):
    shuffled = random.sample(images, len(images))
    assert draw(images, len(images) // 2, 0) == draw(shuffled, len(images) // 2, 0)
