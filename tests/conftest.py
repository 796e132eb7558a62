import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from fakes import demo_words, forget_code, save_tiny_model
from lexicortex.storage import code
from own_study import OwnStudy
from running import build_wheel, install_and_run_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Whole studies come first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("study", "workflow"))


@pytest.fixture(scope="session", autouse=True)
def coarse_flatmaps():
    """pycortex takes its time by the pixel. Jobs that Snakemake starts keep the full size."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lexicortex.anatomy.flatmap.HEIGHT", 192)
        yield


@pytest.fixture(scope="session")
def mirror():
    """A mirror of the public data, with the word tables of 56 stories in `words/`."""
    if not (folder := os.environ.get("LEXICORTEX_TEST_DATA")):
        pytest.skip("LEXICORTEX_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_textgrid(mirror):
    return mirror / "ds003020/derivatives/TextGrids/wheretheressmoke.TextGrid"


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of the whole demo from an installed wheel, for the slow tests to compare with."""
    folder = tmp_path_factory.mktemp("demo")
    return install_and_run_demo(build_wheel(folder), folder)


@pytest.fixture(scope="session")
def words():
    return demo_words()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return save_tiny_model("distilbert/distilgpt2", tmp_path_factory.mktemp("models") / "tiny")


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the package, from which code digests are then taken."""
    copy = shutil.copytree(
        code.PACKAGE, tmp_path / "lexicortex", ignore=shutil.ignore_patterns("*.pyc")
    )
    monkeypatch.setattr(code, "PACKAGE", copy)
    forget_code()
    yield copy
    forget_code()


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return OwnStudy()
