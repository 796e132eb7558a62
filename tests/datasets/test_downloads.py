import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from lexicortex.datasets import downloads
from lexicortex.datasets.downloads import Download, fetch
from lexicortex.errors import InputError

CONTENT = np.random.default_rng(0).bytes(10 * downloads.CHUNK_BYTES)
PIECE = 2 * downloads.CHUNK_BYTES


class Faulty(BaseHTTPRequestHandler):
    """The path lists how to answer each request for it. The last answer repeats."""

    def do_GET(self):
        answers, seen = self.path[1:].split("-"), self.server.seen
        answer = answers[min([path for path, _ in seen].count(self.path), len(answers) - 1)]
        start = 0 if answer == "whole" else int(self.headers.get("Range", "=0-").split("=")[1][:-1])
        seen.append((self.path, start))
        if answer.isdigit():
            return self.send_error(int(answer))
        body = (CONTENT[::-1] if answer == "corrupt" else CONTENT)[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:PIECE] if answer == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_SECONDS", (0, 0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Faulty) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def at(server, *paths):
    checksum = f"md5:{hashlib.md5(CONTENT).hexdigest()}"
    urls = tuple(f"http://127.0.0.1:{server.server_port}/{path}" for path in paths)
    return Download("source", "derivative/file", len(CONTENT), checksum, urls)


@pytest.mark.parametrize(
    ("paths", "starts"),
    [
        (["good"], [0]),
        (["404", "good"], [0, 0]),
        (["corrupt", "good"], [0, 0]),
        (["503-429-good"], [0, 0, 0]),
        (["503", "good"], [0] * 5),
        (["cut"], [piece * PIECE for piece in range(5)]),
        (["cut-404", "good"], [0, PIECE, PIECE]),
        (["cut-whole"], [0, 0]),
        (["cut-corrupt-good"], [0, PIECE, 0]),
    ],
)
def test_resumes_retries_and_tries_the_next_address(tmp_path, server, paths, starts, capsys):
    fetch(at(server, *paths), tmp_path / "file")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", CONTENT)]
    assert [start for _, start in server.seen] == starts
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "cause"), [("404", "404"), ("503", "503"), ("corrupt", "md5"), ("cut-503", "503")]
)
def test_a_bad_file_is_never_left_in_use(tmp_path, server, path, cause):
    with pytest.raises(InputError, match=rf"(?s)set mirror.*: .*{cause}"):
        fetch(at(server, path), tmp_path / "file")
    assert not (tmp_path / "file").exists()
    fetch(at(server, "good"), tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == CONTENT
    assert server.seen[-1] == ("/good", PIECE if "cut" in path else 0)


def test_without_a_checksum_a_cut_file_starts_again(tmp_path, server):
    with pytest.raises(InputError, match="Could not download"):
        fetch(replace(at(server, "cut"), size=0, checksum=""), tmp_path / "file")
    fetch(replace(at(server, "cut-good"), size=0, checksum=""), tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == CONTENT
    assert {start for _, start in server.seen} == {0}


@pytest.mark.parametrize("folder", ["derivative", "derivatives"])
def test_looks_in_the_mirror_first_and_verifies_it(tmp_path, server, folder):
    copy = tmp_path / "mirror/source" / folder / "file"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(CONTENT)
    fetch(at(server, "404"), tmp_path / "file", tmp_path / "mirror")
    assert (tmp_path / "file").read_bytes() == CONTENT

    copy.write_bytes(CONTENT[::-1])
    with pytest.raises(InputError, match="not the published file"):
        fetch(at(server, "good"), tmp_path / "other", tmp_path / "mirror")
    assert (copy.read_bytes(), server.seen) == (CONTENT[::-1], [])
