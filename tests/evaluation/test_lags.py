import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from fakes import prepared
from lexicortex.datasets.simulation import language_sources
from lexicortex.evaluation.lags import find_peak, lag_scores, story_peaks
from lexicortex.reporting.sentences import describe_lags
from lexicortex.stimulus import Timing


def scan(words, tr, strength, seed=0):
    """Slow noise in 200 voxels, one of them NaN, and word rate of either sign in 20."""
    rng, n_trs = np.random.default_rng(seed), int(500 / tr)
    noise = gaussian_filter1d(rng.standard_normal((n_trs, 200)), 2 / tr, axis=0)
    noise[:, :20] += (
        strength * language_sources(words, Timing(tr, 10), n_trs)[:, :1] * ([1, -1] * 10)
    )
    noise[:, 50] = np.nan
    return noise


@pytest.mark.parametrize("tr", [0.8, 2])
@pytest.mark.parametrize(("start", "advice"), [(10, None), (0, "too low"), (20, "too high")])
def test_a_wrong_start_is_caught_with_its_direction(tmp_path, words, tr, start, advice):
    responses = prepared(tmp_path, {"story": scan(words, tr, 0.5)})
    peak = find_peak(lag_scores(responses, {"story": words}, {"story": Timing(tr, start)})[0])
    assert peak.lag == pytest.approx(5 + start - 10, abs=1)
    assert peak.verdict == ("out of time" if advice else "in time")
    assert not advice or advice in peak.warning("A")


@pytest.mark.parametrize("seed", range(5))
def test_noise_scores_zero_and_has_no_clear_peak(tmp_path, words, seed):
    responses = prepared(tmp_path, {"story": scan(words, 2, 0, seed)})
    scores, _ = lag_scores(responses, {"story": words}, {"story": Timing(2, 10)})
    assert abs(scores.score.mean()) < 0.02
    assert find_peak(scores).verdict == "unclear"


@pytest.mark.parametrize("training", ["a", "abcd"])
@pytest.mark.parametrize(
    ("start", "strength", "sentence"),
    [
        (10, 0.5, "s, as expected, in 1 of 1 subject."),
        (0, 0.5, "A's responses to test follow word rate best at a lag of -5 s"),
        (10, 0, "the test story has no clear best lag"),
    ],
)
def test_the_test_story_is_checked_by_itself(tmp_path, words, training, start, strength, sentence):
    brain = {story: scan(words, 2, 0.5, seed) for seed, story in enumerate(training, start=1)}
    responses = prepared(tmp_path, brain | {"test": scan(words, 2, strength)})
    timings = dict.fromkeys(training, Timing(2, 10)) | {"test": Timing(2, start)}
    pooled, by_story = lag_scores(responses, dict.fromkeys(timings, words), timings)
    peaks = {"A": find_peak(pooled)}, {"A": story_peaks(by_story)}
    text = " ".join(describe_lags(*peaks, {"A": "test"}))
    assert sentence in text
    assert ("as expected" in text) == ("as expected" in sentence)
