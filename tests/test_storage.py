import h5py
import pytest

from lexicortex.errors import InputError
from lexicortex.storage.hdf5 import create_stored, open_stored


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    with create_stored(tmp_path / "a.h5", "fit") as file:
        file["x"] = 1
    with pytest.raises(ZeroDivisionError), create_stored(tmp_path / "a.h5", "fit") as file:
        file["x"] = 1 / 0
    assert [path.name for path in tmp_path.iterdir()] == ["a.h5"]
    assert open_stored(tmp_path / "a.h5", "fit")["x"][()] == 1


def test_what_a_killed_writer_left_is_removed_unless_the_file_is_shared(tmp_path):
    (left := tmp_path / ".partial-0123abcd-a[1].h5").touch()
    for shared in (True, False):
        with create_stored(tmp_path / "a[1].h5", "fit", shared=shared):
            assert left.exists() == shared


def test_refuses_another_kind_and_a_later_version(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.attrs.update(format="lexicortex.fit", format_version=99)
    with pytest.raises(InputError, match="not a features file"):
        open_stored(tmp_path / "a.h5", "features")
    with pytest.raises(InputError, match="Upgrade"):
        open_stored(tmp_path / "a.h5", "fit")
