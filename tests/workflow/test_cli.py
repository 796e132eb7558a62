import re
import subprocess
import sys
import threading
import tomllib
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import yaml

import lexicortex
from fakes import ROOT
from lexicortex.evaluation.scores import read_scores
from lexicortex.stimulus import read_words
from lexicortex.storage.config_file import read_config
from running import build_wheel, due, run, snakemake

COMMAND = f'lexicortex() {{ "{sys.executable}" -m lexicortex "$@"; }}\n'


def shell(folder, script, check=True, **environment):
    return run(["bash", "-ec", COMMAND + script], folder, check, **environment)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The first commands of the manual's page, word for word, with the workflow from a wheel."""
    page = (ROOT / "docs/own-data.md").read_text(encoding="utf-8")
    folder = tmp_path_factory.mktemp("empty")
    zipfile.ZipFile(build_wheel(site := tmp_path_factory.mktemp("site packages"))).extractall(site)
    output = shell(folder, re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[0], PYTHONPATH=site)
    assert str(site) in output
    assert re.search(r"(?s)first: Whisper, on audio.*transcribe +2.*No problems found", output)
    return folder / "my-study"


def test_the_page_on_your_own_data_reaches_a_report(study):
    page = (study / "results/my-study/report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Simulated data.", "as expected", "Whisper, uncorrected"))
    r = read_scores(study / "results/my-study/scores.tsv").query("metric == 'r'")
    r = r.query("direction == 'encoding'").groupby("model").value.min()
    assert r["word_rate"] > 0.1 > 0.05 > abs(r["random"])
    assert "exists already" in shell(study, "lexicortex init .", check=False)


def test_a_correction_is_never_overwritten_and_spares_whisper(study):
    drafts = study / "results/my-study/transcripts"
    assert read_words(drafts / "first.TextGrid").equals(read_words(drafts / "first.tsv"))
    edited = (drafts / "first.tsv").read_text().replace("winter", "summer")
    (drafts / "first.tsv").write_text(edited)
    assert "Move it to corrected" in shell(study, "lexicortex run --forceall", check=False)

    (drafts / "first.tsv").rename(study / "corrected/first_final.tsv")
    assert "named first.tsv" in shell(study, "lexicortex run", check=False)
    (study / "corrected/first_final.tsv").rename(study / "corrected/first.tsv")
    jobs = due(study, read_config(study / "study.yaml"))
    assert jobs["extract_features"] == 2
    assert not {"transcribe", "prepare_responses", "prepare_anatomy"} & set(jobs)
    shell(study, "lexicortex run transcripts results/my-study/tables/transcripts.tsv")
    assert "corrected/first.tsv" in (study / "results/my-study/tables/transcripts.tsv").read_text()
    assert (study / "corrected/first.tsv").read_text() == edited


class GatedHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "GatedRepo")
        self.end_headers()

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def test_check_lists_every_problem_at_once_with_its_fix(tmp_path, words):
    short = words[words.offset < 200]
    stories = dict.fromkeys(["unfetched", "transposed", "old"], short)
    stories |= {"ms": short.assign(onset=short.onset * 1000, offset=short.offset * 1000)}
    for story, own in (stories | {"long": words}).items():
        own.to_csv(tmp_path / f"{story}.csv")
        for subject in "AB":
            np.save(tmp_path / f"{subject}-{story}.npy", np.ones((100, 900), "u1"))
    np.save(tmp_path / "A-transposed.npy", np.ones((900, 100), "u1"))
    (tmp_path / "A-unfetched.npy").write_text("/annex/objects/MD5E-s1--0.npy")
    dataset = {"subjects": ["A", "B"], "stories": ["long", *stories], "tr": 2, "start": 0}
    dataset |= {"words": "{story}.csv", "responses": "{subject}-{story}.npy"}
    dataset |= {"by_subject": {"B": {"stories": "old"}}}
    config = {"name": "s", "dataset": dataset, "models": "org/gated", "protocols": "repeat_split"}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))

    with HTTPServer(("127.0.0.1", 0), GatedHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        output = shell(tmp_path, "lexicortex check", check=False, HF_ENDPOINT=address, HF_TOKEN="")
        np.save(tmp_path / "A.npy", np.ones((100, 9)))
        dataset = {"subjects": "A", "stories": "old", "words": "old.csv", "responses": "A.npy"}
        config |= {"dataset": dataset | {"tr": 2, "start": 0}, "protocols": None}
        assert not (tmp_path / "results").exists()
        secret = {"HF_ENDPOINT": address, "HF_TOKEN": "hf_never_shown"}
        failed = snakemake(
            tmp_path, config, "results/s/models/gated/hs.json", check=False, **secret
        )
        hub.shutdown()
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert "is gated" in failed
    assert b"hf_never_shown" not in b"".join([failed.encode(), *written])
    for cause_and_fix in (
        "not been fetched. Run: datalad get",
        "looks transposed. Save it with TRs before voxels",
        "dataset.word_format.unit: to ms for milliseconds",
        "s after the scan. Check dataset.tr",
        "from release 2.1.0 on. Get the repeats",
        "is gated. Ask for access",
    ):
        assert cause_and_fix in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\n\tmodels: []", "line 2"),
        ("name: a\nname: b", "name, on line 2"),
        ("", "no settings"),
    ],
)
def test_broken_yaml_is_explained(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    assert message in shell(tmp_path, "lexicortex check", check=False)


def test_the_version_is_the_packages(tmp_path):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert shell(tmp_path, "lexicortex --version") == f"lexicortex {version}\n"
    assert lexicortex.__version__ == version


def test_help_imports_nothing_heavy():
    code = (
        "import sys, lexicortex.cli; print({'numpy', 'snakemake', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
