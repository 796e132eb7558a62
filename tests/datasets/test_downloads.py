import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lexicortex.datasets.downloads import Download, fetch
from lexicortex.errors import InputError

CONTENT = b"voxels" * 1000


@pytest.fixture
def download(tmp_path, monkeypatch):
    """Describe a file whose addresses are on a loopback server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served = tmp_path / "served"
    served.mkdir()
    (served / "good").write_bytes(CONTENT)
    (served / "corrupt").write_bytes(CONTENT[:-1])
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield lambda *names: Download(
            "source",
            "derivative/file",
            len(CONTENT),
            f"md5:{hashlib.md5(CONTENT).hexdigest()}",
            tuple(f"http://127.0.0.1:{server.server_port}/{name}" for name in names),
        )
        server.shutdown()


@pytest.mark.parametrize("first", ["good", "missing", "corrupt"])
def test_tries_each_address_and_shows_progress(tmp_path, download, first, capsys):
    fetch(download(first, "good"), tmp_path / "out/file")
    assert (tmp_path / "out/file").read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err


def test_a_bad_file_is_never_left_in_use(tmp_path, download):
    with pytest.raises(InputError, match=r"(?s)set mirror.*404.*MD5"):
        fetch(download("missing", "corrupt"), tmp_path / "out/file")
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize("folder", ["derivative", "derivatives"])
def test_looks_in_the_mirror_first_and_verifies_it(tmp_path, download, folder):
    copy = tmp_path / "mirror/source" / folder / "file"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(CONTENT)
    fetch(download("missing"), tmp_path / "file", tmp_path / "mirror")
    assert (tmp_path / "file").read_bytes() == CONTENT

    copy.write_bytes(CONTENT.upper())
    with pytest.raises(InputError, match="not the published file"):
        fetch(download("good"), tmp_path / "other", tmp_path / "mirror")
    assert copy.read_bytes() == CONTENT.upper()
