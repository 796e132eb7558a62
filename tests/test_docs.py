import re
import sys

import pytest
import yaml

from fakes import ROOT
from lexicortex.errors import InputError
from lexicortex.settings import StudySettings
from lexicortex.settings.captioning import CaptionSettings
from lexicortex.settings.parsing import parse_as
from running import run

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    printed = capsys.readouterr().out.splitlines()
    assert printed == [
        "['random', 'word_rate'] (2000,)",
        "(50,) (50, 50) (1000, 50)",
        "(100, 3)",
        "[0 0 1]",
        "(90, 3)",
        "(3, 768)",
        "(3, 1536)",
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_config_examples_use_real_settings(page):
    """Most are parts of a config, so they may lack keys."""
    for example in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        config = yaml.safe_load(example)
        try:
            parse_as(CaptionSettings if "captioning" in config else StudySettings, config)
        except InputError as error:
            problems = str(error).splitlines()[1:]
            assert all(re.search("is missing|needs dataset", line) for line in problems), error


def test_a_shipped_config_plans_its_features_by_name_from_any_folder(tmp_path):
    command = [sys.executable, "-m", "lexicortex", "run", "features", "--dry-run"]
    plan = run([*command, "--configfile", "lebel-pcs.yaml"], tmp_path)
    assert re.search(r"extract_features +2\n", plan)
    assert "\nfit " not in plan
