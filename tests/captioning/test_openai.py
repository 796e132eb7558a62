"""The official SDK against a loopback server."""

import base64
import json
import logging
import threading
import traceback
import zlib
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicortex.captioning.data import openai_embeddings
from lexicortex.captioning.data.openai_embeddings import batches, embed_with_openai
from lexicortex.errors import InputError

KEY = "made-up-key-for-the-test"
TEXTS = [f"Caption number {n}" for n in range(10)]


def vector(text):
    return np.random.default_rng(zlib.crc32(text.encode())).random(1536, np.float32)


class Handler(BaseHTTPRequestHandler):
    """Answers with the next status in the server's script, and the embeddings in reverse."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.script.pop(0) if self.server.script else 200
        reply = {"error": {"message": f"Trouble with {self.headers['Authorization']}"}}
        if status == 200:
            self.server.paid.append(request["input"])
            encoded = [base64.b64encode(vector(text)).decode() for text in request["input"]]
            reply = {"data": [{"index": i, "embedding": e} for i, e in enumerate(encoded)][::-1]}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.paid = [], []
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def embed(server, tmp_path):
    return lambda texts=TEXTS, model="ada": embed_with_openai(texts, model, 4, tmp_path)


def test_batches_are_put_back_in_order_and_each_text_is_sent_once(server, embed):
    texts = [*TEXTS, *TEXTS[::-1]]
    np.testing.assert_array_equal(embed(texts), [vector(text) for text in texts])
    assert server.paid == [TEXTS[:4], TEXTS[4:8], TEXTS[8:]]


def test_a_rate_limit_is_waited_out(server, embed):
    server.script = [200, 429, 429, 429]
    np.testing.assert_array_equal(embed(), [vector(text) for text in TEXTS])
    assert not server.script and len(server.paid) == 3


@pytest.mark.parametrize("cause", [InputError, KeyboardInterrupt])
def test_an_interrupted_run_goes_on_without_paying_twice(server, embed, monkeypatch, cause):
    request = openai_embeddings._request

    def until_interrupted(*arguments):
        if server.paid and cause is KeyboardInterrupt:
            raise cause
        return request(*arguments)

    server.script = [200, *[500] * 20]
    with monkeypatch.context() as patch, pytest.raises(cause):
        patch.setattr(openai_embeddings, "_request", until_interrupted)
        embed()
    assert server.paid == [TEXTS[:4]]
    server.script = []
    np.testing.assert_array_equal(embed(), [vector(text) for text in TEXTS])
    assert [text for batch in server.paid for text in batch] == TEXTS


def test_a_batch_that_a_killed_job_half_wrote_is_ignored(server, embed, tmp_path):
    first = embed()
    (next(tmp_path.iterdir()) / ".partial-00000000-batch.h5").write_bytes(b"\x89HDF")
    np.testing.assert_array_equal(embed(), first)


def test_two_jobs_at_once_pay_once(server, embed):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(embed, [TEXTS, TEXTS])
    np.testing.assert_array_equal(first, second)
    assert sum(map(len, server.paid)) == len(TEXTS)


def test_only_what_is_not_cached_for_that_model_needs_a_key(server, embed, monkeypatch):
    first = embed()
    monkeypatch.delenv("OPENAI_API_KEY")
    np.testing.assert_array_equal(embed(), first)
    with pytest.raises(InputError, match="OPENAI_API_KEY is not set"):
        embed(model="another")


@pytest.mark.parametrize("status", [400, 401])
def test_the_key_reaches_no_log_or_file_when_the_server_quotes_it(
    server, embed, status, caplog, tmp_path
):
    server.script = [200, status]
    with caplog.at_level(logging.INFO), pytest.raises(InputError, match="run again") as failure:
        embed()
    assert KEY not in "".join(traceback.format_exception(failure.value)) + caplog.text
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.glob("*/*"))


@given(st.lists(st.integers(1, 150_000), max_size=8), st.integers(1, 4))
def test_no_request_passes_the_limits(lengths, size):
    texts = ["é" * length for length in lengths]
    requests = list(batches(texts, size))
    assert [text for request in requests for text in request] == texts
    assert all(0 < len(r) <= size and len("".join(r).encode()) <= 300_000 for r in requests)
