"""What `check` refuses in a user's files, and what it lets pass."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from lexicortex.errors import InputError
from own_study import N_TRS, STORIES


def assert_refused(own, message):
    """By `check`, and by a run without it."""
    assert re.search(message, own.problems())
    with pytest.raises(InputError, match=message):
        own.prepare()


@pytest.mark.parametrize(
    "copy",
    [
        lambda run: run,
        lambda run: np.round(900 + 20 * run).astype(np.int16),
        lambda run: run + np.linspace(0, 50, N_TRS)[:, None],
        lambda run: run[7:],
    ],
)
def test_a_copy_of_a_training_scan_is_named(own, copy):
    np.save("last", copy(np.load("first.npy")))
    assert_refused(own, r"last\.npy is a copy of first\.npy")


def test_repeats_that_are_copies_are_named_and_quiet_ones_pass(own):
    runs = [own.signal["last"] + 0.1 * own.noise() for _ in range(3)]
    np.save("last", runs)
    assert own.problems() == ""
    np.save("last", [*runs, 1.5 * runs[1]])
    assert_refused(own, r"repeat 4 in last\.npy is a copy of repeat 2 in last\.npy")


@pytest.mark.parametrize("n_voxels", [1, 6, 600])
def test_scans_that_share_only_drift_and_a_spike_pass(own, n_voxels):
    common = 800 + 100 * np.linspace(0, 1, N_TRS)[:, None] ** 2 + 6 * np.eye(N_TRS)[:, :1]
    for story in STORIES:
        np.save(story, common + own.noise(n_voxels, memory=0.9))
    assert own.problems() == ""


@pytest.mark.parametrize("story", ["first", "last"])
@pytest.mark.parametrize("factor", [0.01, 10])
def test_a_run_in_other_units_is_named_until_runs_are_standardized(own, story, factor):
    alike = own.scores()["all", "r2"]
    np.save(story, factor * np.load(f"{story}.npy"))
    assert_refused(own, rf"{story}\.npy.* other units\. Set dataset\.clean\.standardize")
    own.dataset["clean"] = {"standardize": True}
    assert own.scores()["all", "r2"] == pytest.approx(alike, abs=0.01)


@pytest.mark.parametrize(("baseline", "refused"), [(1600, True), (800, False)])
def test_twice_the_spread_is_other_units_only_with_twice_the_baseline(own, baseline, refused):
    for story in STORIES:
        run = np.load(f"{story}.npy")
        np.save(story, baseline + 2 * run if story == "last" else 800 + run)
    assert ("other units" in own.problems()) == refused


def test_a_wild_volume_is_named_until_it_is_trimmed_or_regressed_out(own):
    run = 800 + np.load("second.npy")
    run[1] *= 1.1
    np.save("second", run)
    assert_refused(own, r"second\.npy has volumes .*: 1, counted from 0")
    own.dataset["trim"] = [2, 0]
    assert own.problems() == ""
    own.dataset |= {"trim": [0, 0], "confounds": "{story}.txt"}
    for story in STORIES:
        np.savetxt(f"{story}.txt", np.eye(N_TRS)[:, 1])
    assert own.problems() == ""


@pytest.mark.parametrize(
    ("dead", "named"),
    [
        ({"second": slice(None)}, "second.npy"),
        ({"first": slice(9), "last": slice(9, None)}, "last.npy"),
    ],
)
def test_a_subject_with_no_usable_voxel_is_named(own, dead, named):
    for story, voxels in dead.items():
        run = np.load(f"{story}.npy")
        run[:, voxels] = 700 + 1e-11 * run[:, voxels] if story == "first" else np.nan
        np.save(story, run)
    assert_refused(own, f"{named}: every voxel")


def test_one_usable_voxel_among_many_is_enough(own):
    for story in STORIES:
        np.save(story, own.noise(1000) * (np.arange(1000) == 5))
    assert own.problems() == ""


@pytest.mark.parametrize(
    ("protocol", "n_confounds", "refused"),
    [("heldout_story", 100, False), ("heldout_story", 120, True), ("heldout_time", 100, True)],
)
def test_confounds_must_leave_half_of_what_they_are_fitted_on(own, protocol, n_confounds, refused):
    own.config["protocols"], own.dataset["confounds"] = protocol, "{story}.txt"
    for story in STORIES:
        np.savetxt(f"{story}.txt", own.noise(n_confounds))
    assert ("last.txt: drift and confounds take" in own.problems()) == refused


def test_own_features_must_be_equally_wide(own):
    own.config["features"] = {"mine": "{story}-mine.npy"}
    for story, width in zip(STORIES, (3, 3, 4), strict=True):
        np.save(f"{story}-mine", own.noise(width))
    assert "first-mine.npy has 3, and last-mine.npy has 4" in own.problems()


def test_a_training_story_heard_again_is_named_even_if_it_was_transcribed_again(own):
    words = pd.read_csv("second.csv")
    words.loc[own.rng.random(len(words)) < 0.07, "word"] = "misheard"
    words.assign(word=words.word.str.upper() + ",").to_csv("last.csv")
    assert re.search(r"last\.csv are largely the same as .* in second\.csv,", own.problems())
    own.config["protocols"] = "heldout_time"
    assert own.problems() == ""
    words.assign(word=np.resize(words.word[:480], len(words))).to_csv("last.csv")
    assert re.search(r"last\.csv are largely the same as .* in last\.csv,", own.problems())


def test_a_shared_opening_and_a_repeated_training_story_pass(own):
    first, last = pd.read_csv("first.csv"), pd.read_csv("last.csv")
    last.loc[:60, "word"] = first.word[:61]
    last.to_csv("last.csv")
    shutil.copy("first.csv", "second.csv")
    assert own.problems() == ""


@pytest.mark.parametrize("begin", [0, 200, 390])
def test_minutes_without_words_are_named_unless_they_are_expected(own, begin):
    words = pd.read_csv("first.csv")
    words[~words.onset.between(begin, begin + 90)].to_csv("first.csv")
    assert re.search(r"first\.csv.* 90 s.*dataset\.longest_pause", own.problems())
    own.dataset["longest_pause"] = 100
    assert own.problems() == ""
