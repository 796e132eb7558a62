import hashlib

import h5py
import numpy as np
import pandas as pd
import pytest

from lexicortex.datasets.recordings import open_recording
from lexicortex.datasets.simulation import simulate_recording
from lexicortex.errors import InputError
from lexicortex.evaluation.reliability import variance_ratio
from lexicortex.stimulus import Timing


def test_a_pickle_opens_only_with_its_checksum(tmp_path):
    path = tmp_path / "story.pkl"
    pd.DataFrame(np.eye(3)).to_pickle(path)
    with open_recording(
        path, checksum=f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
    ) as opened:
        np.testing.assert_array_equal(opened.read(slice(None)), [np.eye(3)])
    for checksum in (None, "sha256:00"):
        with (
            pytest.raises(InputError, match="can run code"),
            open_recording(path, checksum=checksum),
        ):
            pass


def test_names_a_wrong_key_a_wrong_shape_and_a_cut_file(tmp_path):
    with h5py.File(tmp_path / "key.h5", "w") as file:
        file["bold"] = file["motion"] = np.eye(3)
    np.save(tmp_path / "volume.npy", np.zeros((2, 2, 2, 2)))
    (tmp_path / "cut.h5").write_bytes((tmp_path / "key.h5").read_bytes()[:500])
    messages = {"key.h5": "bold", "volume.npy": r"\(2, 2, 2, 2\)", "cut.h5": "incomplete"}
    for name, message in messages.items():
        with pytest.raises(InputError, match=message), open_recording(tmp_path / name):
            pass


def test_a_simulated_subject_has_the_real_layout_and_the_planted_reliability(tmp_path, words):
    path = tmp_path / "story.hf5"
    settings = {"subject": "A", "story": "s", "distance": np.zeros(500), "repeats": 10, "seed": 0}
    simulate_recording(path, words, Timing(2, 10), **settings)
    with open_recording(path) as recording, h5py.File(path) as file:
        assert recording.simulated
        repeats = recording.read(slice(10, None))
        np.testing.assert_allclose(file["data"][:, 10:], repeats.mean(axis=0))
        planted = file["planted/language"][10:] + file["planted/unrelated"][10:]
    np.testing.assert_allclose(repeats.std(axis=1), 1)
    assert np.abs(variance_ratio(repeats) - planted).mean() < 0.015
