import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from fakes import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT, TOOLS = PYPROJECT["project"], PYPROJECT["tool"]
LINES = (ROOT / "envs/constraints.txt").read_text().splitlines()
LOCK = {(own := Requirement(line)).name: own for line in LINES if not line.startswith("#")}
CONDA = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())["dependencies"]


def pinned(name):
    (pin,) = LOCK[name].specifier
    return pin.version


def test_the_conda_environment_is_the_lock_less_what_jobs_do_without():
    listed = CONDA[-1]["pip"]
    assert set(listed) <= set(LINES)
    needed = {Requirement(line).name for line in PROJECT["dependencies"]}
    assert needed <= {Requirement(line).name for line in listed}


def test_each_lower_bound_is_the_release_that_is_tested():
    for line in [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]]:
        requirement = Requirement(line)
        (bound,) = (own for own in requirement.specifier if own.operator == ">=")
        assert f"{pinned(requirement.name)}.".startswith(f"{bound.version}.")


def test_the_lock_names_no_address_and_no_gpu_library_for_a_mac():
    assert not [line for line in LINES if "://" in line or line.startswith("-")]
    mac = {"sys_platform": "darwin", "platform_machine": "arm64"}
    on_mac = [name for name, own in LOCK.items() if not own.marker or own.marker.evaluate(mac)]
    assert "torch" in on_mac
    assert "+" not in pinned("torch")
    assert not [name for name in on_mac if name.startswith(("nvidia", "cuda", "triton"))]


def test_every_file_asks_for_one_python():
    version = (ROOT / ".python-version").read_text().strip()
    assert version in SpecifierSet(PROJECT["requires-python"])
    assert PROJECT["requires-python"].startswith(f">={version},")
    assert CONDA[0] == f"python={version}"
    assert TOOLS["mypy"]["python_version"] == version
    assert TOOLS["ruff"]["target-version"] == f"py{version.replace('.', '')}"


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == PROJECT["version"]
