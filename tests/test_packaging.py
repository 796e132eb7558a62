import re
import tomllib

import yaml

from fakes import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_conda_environment_pins_every_dependency_as_make_does():
    pins = dict(re.findall(r"(.+)==(.+)", (ROOT / "envs/constraints.txt").read_text().lower()))
    pins = {name.replace("_", "-"): version for name, version in pins.items()}
    names = [re.split("[<>=]", line)[0] for line in PROJECT["dependencies"]]
    listed = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())["dependencies"][-1]["pip"]
    assert listed == [f"{name}=={pins[name]}" for name in names]


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == PROJECT["version"]
