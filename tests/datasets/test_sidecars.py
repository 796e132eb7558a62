import json

import pytest

from lexicortex.datasets.sidecars import sampling_delay
from lexicortex.errors import InputError

FUNC = "sub-01/ses-1/func/sub-01_ses-1_task-a_"
OWN = f"{FUNC}run-1_bold.json"


@pytest.fixture
def delay(tmp_path):
    def of(sidecars, image=f"{FUNC}run-1_bold.nii.gz"):
        (tmp_path / "bids" / FUNC).parent.mkdir(parents=True, exist_ok=True)
        for name, facts in sidecars.items():
            (tmp_path / "bids" / name).write_text(json.dumps(facts))
        return sampling_delay(str(tmp_path / "bids" / image), 2)

    return of


@pytest.mark.parametrize(
    ("sidecars", "seconds"),
    [
        ({}, 0),
        ({OWN: {"StartTime": 0}}, -1),
        ({OWN: {"DelayTime": 1.2}}, -0.6),
        ({OWN: {"DelayTime": 1.2, "StartTime": 0.3}}, -0.7),
        ({OWN: {"SliceTiming": [0, 0.4, 0.2, 0.6]}}, -0.6),
        ({OWN: {"SliceTiming": [0, 1, 0.5, 1.5]}}, 0),
        ({OWN: {"VolumeTiming": [0, 2, 4], "AcquisitionDuration": 1}}, -0.5),
        ({"task-a_bold.json": {"DelayTime": 1}, OWN: {"RepetitionTime": 2}}, -0.5),
        ({"bold.json": {"DelayTime": 1}, "sub-01/sub-01_bold.json": {"DelayTime": 0.5}}, -0.25),
        ({"task-a_bold.json": {"RepetitionTime": 1.5}, OWN: {"RepetitionTime": 2}}, 0),
        ({"task-ab_bold.json": {"DelayTime": 1}, "task-a_sbref.json": {"DelayTime": 1}}, 0),
        ({f"{FUNC}run-2_bold.json": {"DelayTime": 1}, "../task-a_bold.json": {"DelayTime": 1}}, 0),
    ],
)
def test_the_nearest_sidecar_that_applies_gives_the_moment(delay, sidecars, seconds):
    assert delay(sidecars) == pytest.approx(seconds)


def test_a_scan_with_any_name_has_its_own_sidecar(delay):
    assert delay({"my_tale.json": {"StartTime": 0}, "tale.json": {}}, "my_tale.nii") == -1


@pytest.mark.parametrize(
    ("sidecars", "message"),
    [
        ({"task-a_bold.json": {"RepetitionTime": 1.5}, OWN: {}}, "/task-a_bold.json .* 1.5 s"),
        ({OWN: {"VolumeTiming": [0, 2, 5]}}, "a TR of 3 s"),
        ({OWN: {"DelayTime": 1200}}, "in seconds"),
        ({OWN: [1, 2]}, "not a BIDS sidecar"),
    ],
)
def test_a_sidecar_that_disagrees_is_named(delay, sidecars, message):
    with pytest.raises(InputError, match=message):
        delay(sidecars)


@pytest.mark.parametrize("name", [OWN, "task-a_bold.json"])
def test_a_sidecar_that_is_not_fetched_does_not_count_as_absent(delay, tmp_path, name):
    delay({})
    (tmp_path / "bids" / name).symlink_to(".git/annex/objects/aa/bb/MD5E-s1.json")
    with pytest.raises(InputError, match="datalad get"):
        delay({})
