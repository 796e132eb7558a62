import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicortex.reporting.score_tables import score_table
from lexicortex.storage.tsv import read_tsv, write_tsv

AWKWARD = r"=<script>&_100%|[a]*$#~^"


def table(values, subject="S", simulated=False, sd=None, n_seeds=1):
    rows = [
        (subject, model, kind, "ridge", "encoding", "heldout_time", "all", "r", r, simulated)
        for (model, kind), r in values.items()
    ]
    columns = (
        "subject model representation mapping direction protocol voxels metric value simulated"
    )
    scores = pd.DataFrame(rows, columns=columns.split()).assign(sd=sd, n_seeds=n_seeds)
    scores["role"] = scores.representation.where(scores.representation == "control", "model")
    return score_table(scores, "ridge", "encoding", "heldout_time", 0.1)


def test_marks_the_best_and_worst_model_of_each_representation():
    values = {("a", "ie"): 0.3, ("a", "hs"): -0.1, ("b", "ie"): 0.2, ("b", "hs"): 0.4}
    values |= {("c", "ie"): 0.3002, ("c", "hs"): 0.1, ("random", "control"): 0.9}
    lines = table(values).markdown().splitlines()
    assert lines[4:8] == [
        "| S | a | **0.300**/<ins>−0.100</ins> | –/– | –/– |",
        "|  | b | <ins>0.200</ins>/**0.400** | –/– | –/– |",
        "|  | c | **0.300**/0.100 | –/– | –/– |",
        "|  | random (control) | 0.900 | – | – |",
    ]
    assert "no repeats" in lines[-1]
    assert r"\textbf{0.300}/\underline{$-$0.100}" in table(values).latex()
    assert table(values).data.r_all.tolist() == list(values.values())


def test_several_seeds_show_their_spread():
    made = table({("a", "ie"): 0.3, ("b", "ie"): 0.2}, sd=[0.004, 0.012], n_seeds=3)
    assert "means over 3 seeds" in made.caption
    assert "|  | Largest SD over seeds | 0.012 | – | – |" in made.markdown()
    assert made.data.r_all_sd.tolist() == [0.004, 0.012]


@pytest.mark.parametrize("simulated", [False, True])
def test_says_when_data_is_simulated(simulated):
    made = table({("a", "ie"): 0.3}, simulated=simulated)
    assert ("Simulated" in made.markdown()) == ("Simulated" in made.latex()) == simulated


def test_names_stay_text_in_markdown_and_tsv(tmp_path):
    table({(AWKWARD, "ie"): 0.3}).save(tmp_path / "t")
    assert r"=\<script>\&\_100%\|\[a\]\*\$#\~^" in (tmp_path / "t.md").read_text()
    assert f"\t'{AWKWARD}\t" in (tmp_path / "t.tsv").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles(tmp_path):
    table({(AWKWARD, "ie"): -0.3, ("\\bad{", "ie"): 0.1}, subject="[1]").save(tmp_path / "t")
    document = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\end{document}"
    )
    (tmp_path / "main.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@given(st.lists(st.text("='+-@\"01NA. ", min_size=1) | st.sampled_from(["NA", "null"]), min_size=1))
def test_any_name_survives_a_tsv(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("tsv") / "t.tsv"
    write_tsv(pd.DataFrame({"name": names, "value": -1.5}), path)
    assert read_tsv(path, ["name"]).to_dict("list") == {"name": names, "value": [-1.5] * len(names)}
