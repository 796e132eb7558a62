"""Drift, dropouts and confound tables, on simulated runs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nilearn.signal import clean, create_cosine_drift

from lexicortex.datasets.cleaning import drift_terms, fill_dropouts, residual, span
from lexicortex.datasets.confounds import read_confounds
from lexicortex.errors import InputError

MOTION = np.random.default_rng(0).normal(size=(30, 3)).round(4)
TABLE = pd.DataFrame(MOTION, columns=["x", "y", "z"])


@pytest.mark.parametrize("tr", [0.8, 2.0])
def test_drift_removal_equals_nilearns_with_its_cosines_and_a_parabola(tr):
    run, times = np.random.default_rng(0).standard_normal((250, 5)), tr * np.arange(250)
    terms = np.hstack([create_cosine_drift(1 / 128, times)[:, :-1], times[:, None] ** [1, 2]])
    theirs = clean(
        run - run.mean(0), detrend=False, standardize=None, confounds=terms, filter=False
    )
    np.testing.assert_allclose(
        residual(800 + run, span(drift_terms(250, tr, 128))), theirs, atol=1e-6
    )


def test_smooth_drift_goes_and_a_faster_signal_stays():
    time, basis = np.linspace(0, 1, 240)[:, None], span(drift_terms(240, 2, 128))
    drifts = np.hstack([time**3, np.exp(-5 * time), np.sin(9 * time), np.log(time + 0.1)])
    assert (residual(drifts, basis).std(axis=0) < 0.01 * drifts.std(axis=0)).all()
    assert residual(np.sin(60 * time), basis).std() > 0.95 * np.sin(60 * time).std()
    assert not residual((800 + time).astype(np.float32), basis).any()


@given(st.sets(st.integers(0, 59), min_size=1, max_size=6))
def test_dropouts_are_interpolated_in_scanner_units_only(rows):
    rows, run = sorted(rows), np.random.default_rng(0).normal([900, 0, 900], 3, (60, 3))
    run[rows, :2], run[::2, 2] = 0, 0
    kept, expected = np.delete(np.arange(60), rows), run.copy()
    expected[:, 0], expected[:, 2] = np.interp(np.arange(60), kept, run[kept, 0]), np.nan
    fill_dropouts(run)
    np.testing.assert_allclose(run, expected)


@pytest.mark.parametrize(
    ("write", "last"),
    [
        (lambda path: np.savetxt(path, MOTION, "%16.7e"), "3"),
        (lambda path: np.savetxt(path, MOTION, "%g", "  ", "  \n"), "3"),
        (lambda path: np.savetxt(path, MOTION, delimiter=","), "3"),
        (lambda path: np.savetxt(path, MOTION, delimiter="\t", header="a title"), "3"),
        (lambda path: np.savetxt(path, MOTION, header="x y z"), "z"),
        (lambda path: np.savetxt(path, MOTION, delimiter=",", header="x y z"), "z"),
        (lambda path: np.savetxt(path, MOTION, delimiter=",", header="X, Y, Z"), "z"),
        (
            lambda path: np.savetxt(path, MOTION, header="<matrix\nx y z\n>", footer="</matrix>"),
            "z",
        ),
        (lambda path: TABLE.to_csv(path, sep=";", decimal=",", index=False, header=False), "3"),
        (lambda path: TABLE.to_csv(path, sep="\t"), "z"),
        (lambda path: pd.DataFrame(MOTION).to_csv(path, index=False), "2"),
    ],
)
def test_motion_is_read_however_it_was_written(tmp_path, write, last):
    write(path := tmp_path / "motion.txt")
    np.testing.assert_allclose(read_confounds(path, ["*"], 30), MOTION)
    np.testing.assert_allclose(read_confounds(path, [last], 30), MOTION[:, 2:])


def test_a_first_row_that_looks_like_a_header_is_data(tmp_path):
    np.savetxt(path := tmp_path / "spike.1D", np.eye(30)[:, 4], "%d")
    np.testing.assert_array_equal(read_confounds(path, ["*"], 30), np.eye(30)[:, 4:5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x y\n1 2\n3 inf\n", "line 3: the confound 'y' is 'inf'"),
        ("1 2\n-1e999 4\n", "line 2: the confound '1' is '-1e999'"),
        ("x y\n1 2\n3 high\n", "line 3: the confound 'y' is 'high'"),
        ("0.5 n.a.\n3 4\n5 6\n", "line 1: the confound '2' is 'n.a.'"),
        ("1 2\n3 4\n5 6\n7 8\n", "4 rows of confounds, but its run has 2"),
        ("fd\n0,5\n0,25\n", "may be one number or two"),
        ("", "0 rows of confounds"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(tmp_path, text, message):
    (path := tmp_path / "table.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_confounds(path, ["*"], 2)
