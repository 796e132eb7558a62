import h5py
import pytest

from lexicortex import jobs
from lexicortex.errors import InputError
from lexicortex.storage import create_stored, open_stored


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


def test_a_code_digest_follows_imports_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "PACKAGE", tmp_path)
    (tmp_path / "script.py").write_text("from lexicortex.a import x")
    (tmp_path / "a.py").write_text("def f():\n    from lexicortex.b import y")

    def digest(**modules):
        for name, text in modules.items():
            (tmp_path / f"{name}.py").write_text(text)
        return jobs.code_digest.__wrapped__(tmp_path / "script.py")

    assert digest(b="y = 1", c="z = 1") == digest(c="z = 2") != digest(b="y = 2")
