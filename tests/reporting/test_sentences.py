import numpy as np
import pandas as pd

from lexicortex.reporting.findings import describe
from lexicortex.reporting.heldout import comparisons
from lexicortex.statistics.contrasts import contrast_scores

R = {
    ("m", "ie"): [0.1, 0.25],
    ("m", "hs"): [0.3, 0.24],
    ("m-shifted", "hs"): [0.0, 0.0],
    ("random", "control"): [0.0, -0.02],
    ("word_rate", "control"): [0.1, 0.23],
}
ROLES = pd.DataFrame(
    [("control", "shifted", "m"), ("control", "random", ""), ("control", "word_rate", "")],
    ["m-shifted", "random", "word_rate"],
    ["role", "control", "control_of"],
)


def said(
    r, direction="encoding", high=None, error=0.01, n_blocks=20, bilstm=None, n_high=500, short=()
):
    rng, parts = np.random.default_rng(0), (("all", "ridge", r), ("high_ev", "ridge", high))
    rows = [
        (f"S{subject}", *features, mapping, direction, "heldout_story", voxels, "r", value)
        for voxels, mapping, table in (*parts, ("all", "bilstm", bilstm))
        for features, values in (table or {}).items()
        for subject, value in enumerate(values)
    ]
    columns = "subject model representation mapping direction protocol voxels metric value"
    scores = pd.DataFrame(rows, columns=columns.split())
    scores = scores.assign(low=np.nan, high=np.nan, simulated=True)
    scores = scores.assign(**ROLES.reindex(scores.model, fill_value="").reset_index(drop=True))
    scores["role"] = scores.role.replace("", "model")
    scores["n_voxels"] = np.where(scores.voxels == "all", 10_000, n_high)
    errors = [error * rng.permutation([1, -1] * (n_blocks // 2)) / n_blocks**0.5 for _ in rows]
    errors = [own[:0] if row[0] in short else own for own, row in zip(errors, rows, strict=True)]
    *_, comparison = comparisons(scores, contrast_scores(scores.assign(errors=errors)))
    return " ".join([comparison.title("voxels") + ":", *describe(comparison, 0.05)])


def test_counts_only_the_differences_that_pass_their_test():
    text = said(R)
    assert "m HS has the highest mean of the models, r = 0.270 (subjects: 0.240 to 0.300)" in text
    assert "above chance in 2 of 2 subjects. It beats its shifted control in 2 of 2" in text
    assert "random in 2 of 2 subjects, and word_rate in 1 of 2 subjects" in text
    assert "HS is reliably above IE in 1 of 2 pairs of model and subject, and below in 0" in text
    assert "the mean difference is 0.095" in text


def test_says_so_when_a_control_is_not_beaten():
    text = said(R | {("word_rate", "control"): [0.29, 0.4]})
    assert "2 of 2 subjects, but does not reliably beat word_rate in any subject." in text


def test_says_where_a_control_wins():
    text = said(R | {("word_rate", "control"): [0.1, 0.4]})
    assert "word_rate in 1 of 2 subjects. It loses to word_rate in 1 of 2 subjects." in text


def test_a_subject_too_short_to_test_is_no_failure():
    text = said(R, short=["S1"])
    assert "above chance in 1 of 1 subject. It beats its shifted control in 1 of 1 subject" in text
    assert "These counts leave out S1, whose test side is too short" in text


def test_a_subject_with_no_score_blanks_no_one_elses():
    text = said({name: [r, np.nan] for name, (r, _) in R.items()})
    assert "m HS has the highest mean of the models, r = 0.300" in text
    assert "There is no score for S1." in text


def test_a_few_high_ev_voxels_do_not_stand_for_the_brain():
    assert "of all voxels" in said(R, high=R, n_high=1)
    assert "of all voxels" in said(R, high=R, n_high=99)


def test_word_rate_is_no_baseline_for_a_decoder():
    assert "and random in 2 of 2 subjects. Of" in said(R, "decoding")


def test_names_no_winner_within_the_reach_of_chance_or_without_tests():
    assert "m HS, is not clear of chance" in said(R, error=0.3)
    assert "too short for tests" in said(R, n_blocks=4)
    assert "reliably" not in said(R, n_blocks=4)


def test_ridge_against_the_bilstm():
    text = said(R, bilstm=R | {("m", "hs"): [0.1, 0.5]})
    assert "the BiLSTM in 1 of 4 pairs of features and subject, and below in 1" in text


def test_high_ev_voxels_lead_only_if_every_subject_has_some():
    assert "of 500 high-EV voxels" in said(R, high=R)
    assert "of all voxels" in said(R, high={name: [r, None] for name, (r, _) in R.items()})


def test_says_when_there_is_no_control_or_no_model():
    assert "no baseline" in said({("m", "ie"): [0.2]})
    assert said({("random", "control"): [0.01]}).endswith(
        ": Of the controls, random has r = 0.010."
    )
