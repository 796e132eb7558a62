import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from fakes import prepared
from lexicortex.datasets.simulation import language_sources
from lexicortex.evaluation.lags import find_peak, lag_scores
from lexicortex.stimulus import Timing


def scan(folder, words, tr, strength, seed=0):
    """Slow noise in 200 voxels, one of them NaN, and word rate of either sign in 20."""
    rng, n_trs = np.random.default_rng(seed), int(500 / tr)
    noise = gaussian_filter1d(rng.standard_normal((n_trs, 200)), 2 / tr, axis=0)
    noise[:, :20] += (
        strength * language_sources(words, Timing(tr, 10), n_trs)[:, :1] * ([1, -1] * 10)
    )
    noise[:, 50] = np.nan
    return prepared(folder, {"story": noise})


@pytest.mark.parametrize("tr", [0.8, 2])
@pytest.mark.parametrize(("start", "advice"), [(10, None), (0, "too low"), (20, "too high")])
def test_a_wrong_start_is_caught_with_its_direction(tmp_path, words, tr, start, advice):
    peak = find_peak(
        lag_scores(scan(tmp_path, words, tr, 0.5), {"story": words}, {"story": Timing(tr, start)})
    )
    assert peak.lag == pytest.approx(5 + start - 10, abs=1)
    assert peak.verdict == ("out of time" if advice else "in time")
    assert not advice or advice in peak.warning("A")


@pytest.mark.parametrize("seed", range(5))
def test_noise_scores_zero_and_has_no_clear_peak(tmp_path, words, seed):
    scores = lag_scores(
        scan(tmp_path, words, 2, 0, seed), {"story": words}, {"story": Timing(2, 10)}
    )
    assert abs(scores.score.mean()) < 0.02
    assert find_peak(scores).verdict == "unclear"
