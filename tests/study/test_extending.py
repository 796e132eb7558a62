"""The manual's feature kind, mapping and protocol, added to a copy of the package."""

import re
import shutil
import sys

from fakes import ROOT
from lexicortex.evaluation.scores import read_scores
from lexicortex.statistics.contrasts import read_tests
from running import run


def test_each_takes_one_file_and_one_line(own, tmp_path):
    for name in ("workflow/lexicortex", "resources/manifests"):
        shutil.copytree(ROOT / name, tmp_path / name)
    manual = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    additions = re.findall(r"(?s)```python\n# (\S+)\n(.*?)```\s+Its entry is `(.*?)`", manual)
    assert len(additions) == 3
    for name, text, entry in additions:
        (file := tmp_path / "workflow/lexicortex" / name).write_text(text)
        registry = file.with_name("registry.py")
        registry.write_text(registry.read_text().replace('",\n)', f'",\n    {entry}\n)', 1))
    config = own.config | {"dataset": own.dataset, "directions": "encoding"}
    config |= {"controls": ["word_length"], "features": {"scan": "{story}.npy"}}
    config |= {"mappings": ["ridge", "least_squares"], "protocols": ["heldout_story", "story_end"]}
    script = f"import lexicortex; lexicortex.Study({config!r}).run()"
    run([sys.executable, "-c", script], tmp_path, PYTHONPATH=tmp_path / "workflow")

    results = tmp_path / "results/own"
    r = read_scores(results / "scores.tsv").query("metric == 'r' and role == 'control'")
    r = r.set_index(["model", "mapping", "protocol"])
    assert len(r) == 4
    # Every word has one letter, so their length is their rate.
    assert r.low["word_length", "least_squares", "story_end"] > 0.4
    tests = read_tests(results / "tests.tsv").query("protocol == 'story_end'")
    assert {"least_squares"} == set(tests.query("contrast == 'mapping'").against_mapping)
    assert {"word_length"} == set(tests.query("contrast == 'control'").against_model)
    table = (results / "tables/encoding_least_squares_story_end.md").read_text(encoding="utf-8")
    assert "least squares, tested on the last third of the story" in table
    assert "word_length (control)" in table
    page = (results / "report.html").read_text(encoding="utf-8")
    assert "with ridge regression, on the last third of the story" in page
    assert "<h4>Encoding with least squares</h4>" in page
    assert "word_length has r = " in page
