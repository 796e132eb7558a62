import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicortex.features.series import Frames
from lexicortex.stimulus import Timing

ZERO = np.zeros(1)
STEPS, TRS = st.sampled_from([0.01, 0.3, 1, 2, 2.5]), st.sampled_from([0.72, 1.5, 2])


@given(STEPS, TRS, st.floats(-3, 3), st.floats(-3, 3))
def test_a_slow_wave_keeps_its_size_and_time_at_any_rate(step, tr, start, onset):
    def wave(seconds):
        return 100 + np.sin(seconds[:, None] / 6)

    frames = Frames(wave(start + step * (np.arange(200 / step) + 0.5)), step, start, ZERO, ZERO)
    rows = frames.at(Timing(tr, 20 + onset), 60)
    np.testing.assert_allclose(rows, wave(20 + onset + tr * (np.arange(60) + 0.5)), atol=0.01)


@given(STEPS, TRS, st.integers(-300, 300))
def test_the_mean_is_that_of_a_trs_own_time(step, tr, onset):
    values = np.random.default_rng(0).standard_normal((round(10 / step), 1))
    rows = Frames(values, step, 0, ZERO - 5, ZERO + 7, "mean").at(Timing(tr, onset / 100), 20)
    hundredths = np.r_[[-5] * 300, values.repeat(round(100 * step)), [7] * 4000][300 + onset :]
    plain = hundredths[: 20 * round(100 * tr)].reshape(20, -1).mean(axis=1)
    np.testing.assert_allclose(rows[:, 0], plain, atol=1e-4)


@pytest.mark.parametrize("resampling", ["lanczos", "mean"])
def test_a_row_for_each_tr_is_left_as_it_is(resampling):
    values = np.random.default_rng(0).standard_normal((30, 1))
    rows = Frames(values, 1.5, 3, ZERO, ZERO, resampling).at(Timing(1.5, 3), 30)
    np.testing.assert_allclose(rows, values, atol=1e-6)


def test_what_is_too_fast_for_the_trs_is_not_folded_into_them():
    hum = np.sin(2 * np.pi * 0.52 * np.arange(0, 300, 0.025))[:, None]
    assert np.abs(Frames(hum, 0.025, 0, ZERO, ZERO).at(Timing(2, 20), 100)).max() < 0.01
