"""The Hub's cache without the Hub: switched off, or a port of our own that takes no connection."""

import socket

import pytest
from huggingface_hub import constants

from lexicortex.errors import InputError
from lexicortex.features.checkpoints import download_size, fetch_checkpoint

COMMIT = "c" * 40


@pytest.fixture(params=["offline", "down"])
def snapshot(request, tmp_path, monkeypatch):
    (folder := tmp_path / "models--lab--old/snapshots" / COMMIT).mkdir(parents=True)
    (folder.parents[1] / "refs").mkdir()
    (folder.parents[1] / "refs/main").write_text(COMMIT)
    (folder / "config.json").write_text("{}")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        settings = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": request.param == "offline"}
        for name, value in (
            settings | {"ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template}
        ).items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr("time.sleep", lambda _: None)
        yield folder


def test_cached_weights_of_either_form_need_no_hub(snapshot):
    (snapshot / "pytorch_model.bin").touch()
    assert download_size("lab/old") == 0
    assert fetch_checkpoint("lab/old").revision == COMMIT


@pytest.mark.parametrize("model_id", ["lab/old", "lab/unseen"])
@pytest.mark.parametrize("call", [download_size, fetch_checkpoint])
def test_what_is_not_cached_is_a_plain_error(snapshot, model_id, call):
    with pytest.raises(InputError, match=f"{model_id}.*the network"):
        call(model_id)
