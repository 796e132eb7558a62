import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicortex.errors import InputError
from lexicortex.protocols.heldout_story import HeldOutStory
from lexicortex.protocols.heldout_time import HeldOutTime
from lexicortex.protocols.repeat_split import RepeatSplit


def test_repeat_split_uses_the_blocks_of_the_paper():
    there, back = RepeatSplit(test_story="s").split({"s": 291})
    assert [run.part for run in (*there.runs, *back.runs)] == ["odd", "even", "even", "odd"]
    assert [(v[0], v[-1] + 1) for _, v in there.folds] == [(0, 97), (97, 194), (194, 291)]
    assert there.test.index.tolist() == list(range(291, 582))


@given(n_trs=st.integers(150, 400), gap=st.integers(0, 12), blocks=st.integers(2, 6))
def test_heldout_time_tests_each_tr_once_across_a_gap(n_trs, gap, blocks):
    splits = HeldOutTime(test_story="s", gap=gap, blocks=blocks).split({"s": n_trs})
    assert np.concatenate([split.test.index for split in splits]).tolist() == list(range(n_trs))
    for split in splits:
        train = split.train.index
        for a, b in [(train, split.test.index), *((train[a], train[b]) for a, b in split.folds)]:
            assert np.abs(a[:, None] - b).min() > gap


@given(lengths=st.lists(st.integers(60, 90), min_size=3, max_size=9))
def test_heldout_story_keeps_stories_whole(lengths):
    (split,) = HeldOutStory(test_story="s1").split({f"s{i}": n for i, n in enumerate(lengths)})
    story = np.array([run.story for run in split.runs])[split.train.runs]
    assert story[split.test.index].tolist() == ["s1"] * lengths[1]
    training = story[split.train.index]
    assert "s1" not in training
    assert sorted(np.concatenate([v for _, v in split.folds])) == list(range(len(training)))
    assert all(not set(training[a]) & set(training[b]) for a, b in split.folds)


@pytest.mark.parametrize(
    ("protocol", "fitted", "validated"),
    [
        (RepeatSplit, 233, (233, 291)),
        (HeldOutTime, 141, (149, 186)),
        (HeldOutStory, 472, (480, 600)),
    ],
)
def test_a_network_validates_on_the_last_fifth_of_the_same_split(protocol, fitted, validated):
    lengths = {"a": 300, "b": 300, "s": 291}
    split = protocol(test_story="s", validation=0.2).split(lengths)[0]
    ((train, validation),) = split.folds
    assert (train.tolist(), validation.tolist()) == ([*range(fitted)], [*range(*validated)])
    assert (
        split.train.index.tolist()
        == protocol(test_story="s").split(lengths)[0].train.index.tolist()
    )


def test_a_short_story_is_refused():
    with pytest.raises(InputError, match="too few"):
        HeldOutTime(test_story="s").split({"s": 30})
