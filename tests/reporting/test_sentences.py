import pandas as pd

from lexicortex.reporting.heldout import comparisons
from lexicortex.reporting.sentences import describe


def said(r, direction="encoding", high=None):
    rows = [
        (f"S{subject}", *features, "ridge", direction, "heldout_story", voxels, "r", value)
        for voxels, table in (("all", r), ("high_ev", high or {}))
        for features, values in table.items()
        for subject, value in enumerate(values)
    ]
    columns = "subject model representation mapping direction protocol voxels metric value"
    (comparison,) = comparisons(pd.DataFrame(rows, columns=columns.split()))
    return " ".join([comparison.title("voxels") + ":", *describe(comparison)])


R = {
    ("m", "ie"): [0.1, 0.25],
    ("m", "hs"): [0.3, 0.2],
    ("random", "control"): [0.0, -0.02],
    ("word_rate", "control"): [0.1, 0.22],
}


def test_counts_the_subjects_in_which_the_best_model_beats_each_control():
    text = said(R)
    assert "m HS scores highest of the models, with r = 0.250 (subjects: 0.200 to 0.300)" in text
    assert "beats random in 2 of 2 subjects, and word_rate in 1 of 2 subjects" in text
    assert "HS scores above IE in 1 of 2 pairs" in text
    assert "HS − IE is 0.075" in text


def test_says_so_when_a_control_wins():
    text = said(R | {("word_rate", "control"): [0.3, 0.4]})
    assert "2 of 2 subjects, but does not beat word_rate in any subject." in text


def test_word_rate_is_no_baseline_for_a_decoder():
    assert "It beats random in 2 of 2 subjects." in said(R, "decoding")


def test_names_no_winner_within_the_reach_of_chance():
    text = said(R | {("random", "control"): [-0.3, -0.3]})
    assert "No model is clear of chance" in text
    assert "HS − IE" not in text


def test_high_ev_voxels_lead_only_if_every_subject_has_some():
    assert "of high-EV voxels" in said(R, high=R)
    assert "of all voxels" in said(R, high={name: [r, None] for name, (r, _) in R.items()})


def test_says_when_there_is_no_control_or_no_model():
    assert "no baseline" in said({("m", "ie"): [0.2]})
    assert said({("random", "control"): [0.01]}).endswith(
        ": Of the controls, random has r = 0.010."
    )
