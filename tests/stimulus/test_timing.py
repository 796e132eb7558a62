import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from lexicortex.stimulus import Timing


def test_a_word_belongs_to_the_tr_of_its_midpoint():
    rows = [("early", 9, 10.5), ("a", 9.5, 11), ("edge", 11.9, 12.1), ("b", 15.5, 17)]
    words = pd.DataFrame(rows, columns=["word", "onset", "offset"])
    assert Timing(2, 10).bin(words) == [["a"], ["edge"], [], ["b"]]


def test_a_boundary_is_exact_in_decimals():
    words = pd.DataFrame({"word": ["a"], "onset": [2.0], "offset": [2.2]})
    assert Timing(0.7, 0).rows(words).tolist() == [3]


@given(tr=st.floats(0.4, 3), start=st.floats(-10, 10), seed=st.integers(0, 1000))
def test_resampling_equals_the_dense_lanczos_matrix(tr, start, seed):
    rng = np.random.default_rng(seed)
    midpoints, values = np.sort(rng.uniform(0, 60, 50)), rng.standard_normal((50, 2))
    words = pd.DataFrame({"onset": midpoints - 0.1, "offset": midpoints + 0.1})
    x = ((start + tr * (np.arange(25) + 0.5))[:, None] - midpoints) / tr
    dense = np.where(np.abs(x) < 3, np.sinc(x) * np.sinc(x / 3), 0)
    np.testing.assert_allclose(
        Timing(tr, start).resample(words, values, 25), dense @ values, atol=1e-7
    )
