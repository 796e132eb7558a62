"""`format1` holds the inputs and the results of a simulated study that 8db64a9 ran."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.evaluation.responses import Responses
from lexicortex.storage.config_file import read_config

STORED = Path(__file__).with_name("format1")
CONFIG = read_config(STORED / "config.yaml")
KEYS = ["model", "representation", "voxels", "metric"]

pytestmark = pytest.mark.filterwarnings("ignore:.*may be out of date")


@pytest.fixture
def released(tmp_path):
    shutil.copytree(STORED, tmp_path / "results/released")
    for name in ("story.csv", "A.npy"):
        shutil.copy(STORED / name, tmp_path)
    return Study(CONFIG, tmp_path)


@pytest.mark.parametrize("has_inputs", [True, False])
def test_it_opens_whole_with_its_roles(released, has_inputs):
    if not has_inputs:
        (released.folder / "A.npy").unlink()
    with pytest.warns(UserWarning, match="may be out of date"):
        scores = released.scores()
    assert len(scores) == len((STORED / "scores.tsv").read_text().splitlines()) - 1
    assert set(zip(scores.model, scores.role, scores.control, scores.control_of, strict=True)) == {
        ("tiny", "model", "", ""),
        ("tiny-shifted", "control", "shifted", "tiny"),
        ("word_rate", "control", "word_rate", ""),
    }
    for row in scores.query("metric == 'r' and voxels == 'all'").itertuples():
        voxels = released.voxel_scores("A", row.model, row.representation)
        assert voxels.mean() == pytest.approx(row.value, abs=1e-6)
    assert set(released.tests().contrast) == {"chance", "control", "representation"}
    assert Responses(STORED / "responses/A.h5").series("story").shape == (120, 20)
    with pytest.raises(InputError, match="its settings differ"):
        Study(CONFIG | {"ev_threshold": 0.3}, released.folder).scores()


def test_its_features_serve_another_study_and_give_the_same_scores(released):
    changes = {"name": "again", "features_from": "results/released"}
    again = Study(CONFIG | changes, released.folder).run("scores")
    ours, stored = (
        own.scores().query("metric in ('r', 'r2')").set_index(KEYS) for own in (again, released)
    )
    np.testing.assert_allclose(ours.value, stored.value[ours.index], atol=1e-5)
    assert ours.control.equals(stored.control)
