import pytest

from lexicortex.features.checkpoints import fetch_checkpoint


@pytest.fixture(scope="session")
def tiny():
    return fetch_checkpoint("openai/whisper-tiny").folder
