"""A signal planted in one patch, through a whole study, under awkward names."""

import os
import shutil
import subprocess
from html import escape

import nibabel
import numpy as np
import pytest
from matplotlib.image import imread

from fake_brain import AFFINE, MASK, PATCH, save_subject, save_volume
from lexicortex import Study
from lexicortex.anatomy.stored import Anatomy
from lexicortex.datasets.simulation import language_sources
from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.scores import read_scores, voxel_scores
from lexicortex.stimulus import Timing
from lexicortex.storage.tsv import read_tsv
from running import snakemake

NAME = "<script>a_1 & 5%"
SUBJECTS = {"=<script>&_%": "gii", "B": "npz"}


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def study(tmp_path_factory, words):
    folder, rng = tmp_path_factory.mktemp("patch"), np.random.default_rng(0)
    words.to_csv(folder / "story.csv", index=False)
    signal = language_sources(words, Timing(2, 10), 260)[:, :1] * PATCH.T[MASK.T]
    for subject, suffix in SUBJECTS.items():
        save_subject(folder / "db" / subject, suffix)
        np.save(folder / f"{subject}.npy", signal + rng.standard_normal((4, *signal.shape)))
    dataset = {"subjects": list(SUBJECTS), "stories": "story", "tr": 2, "start": 10}
    dataset |= {"words": "{story}.csv", "responses": "{subject}.npy"}
    dataset |= {"anatomy": {"pycortex": "db/{subject}"}}
    config = {"name": NAME, "dataset": dataset, "models": [], "controls": "word_rate"}
    config |= {"directions": "encoding"}
    before = listing(folder / "db")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "XDG_CONFIG_HOME", str(folder / "user"))
        Study(config, folder).run()
    assert listing(folder / "db") == before
    assert not (folder / "user/pycortex").exists()
    return folder, config


@pytest.fixture
def results(study):
    return study[0] / "results" / NAME


@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_patch_alone_lights_up_in_the_volume_the_flatmap_and_the_regions(results, subject):
    image = nibabel.load(
        results / f"volumes/{subject}/ridge/heldout_time/word_rate/control-r.nii.gz"
    )
    r = image.get_fdata()
    assert np.array_equal(r > 0.4, PATCH)
    assert np.array_equal(np.isnan(r), ~MASK)
    np.testing.assert_allclose(image.affine, AFFINE)

    fit = read_fit(results / f"fits/ridge/{subject}/word_rate/control/encoding-heldout_time-all.h5")
    flat = Anatomy.read(results / f"anatomy/{subject}.h5").canvas.paint(voxel_scores([fit])["r"])
    down, across = np.indices(flat.shape) / np.reshape(flat.shape, (2, 1, 1))
    assert np.nanmin(flat[(down < 9 / 30) & (across < 11 / 80)]) > 0.4
    assert np.nanmax(flat[(down > 11 / 30) | (across > 13 / 80)]) < 0.4

    regions = read_tsv(results / f"tables/regions/{subject}.tsv", ["region"])
    by_region = regions.query("metric == 'r' and voxels == 'all'").set_index("region").value
    assert by_region["=front <b>"] == pytest.approx(r[PATCH & (r > 0)].mean(), abs=0.02)
    assert abs(by_region["other side"]) < 0.05
    overall = read_scores(results / "scores.tsv").query("metric == 'r' and voxels == 'all'")
    assert overall.set_index("subject").value[subject] == pytest.approx(np.nanmean(r), abs=1e-6)


def test_the_saved_picture_is_dark_red_at_the_left_edge_of_the_flatmap(results):
    picture = imread(results / "figures/figure4.png")
    whole_cortex = picture[: int(0.6 * len(picture)), : picture.shape[1] // 3]
    red, green, *_ = np.moveaxis(whole_cortex, -1, 0)
    _, across = np.nonzero((red > 0.35) & (green < 0.2))
    assert len(across) > 500
    assert across.max() < whole_cortex.shape[1] / 4


def test_names_stay_text_on_the_page_and_in_latex(results, tmp_path):
    page = (results / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "=front <b>" not in page
    assert all(escape(name) in page for name in (NAME, *SUBJECTS, "=front <b>"))
    if not shutil.which("pdflatex"):
        pytest.skip("LaTeX is not installed")
    tables = "".join(path.read_text("utf-8") for path in results.glob("tables/**/*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text(start + tables + r"\end{document}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_any_fit_can_be_mapped_on_request(study, results):
    target = f"results/{NAME}/figures/maps/B/ridge/heldout_time/word_rate.png"
    snakemake(*study, target)
    assert (study[0] / target).read_bytes() == (results / "figures/figure4.png").read_bytes()
    assert "Did you mean" in snakemake(*study, target.replace("_rate", "rate"), check=False)


def test_a_mask_of_another_size_stops_the_run_before_any_fit(study):
    folder, config = study
    anatomy = {"mask": save_volume(folder / "small.nii", PATCH), "order": "pycortex"}
    wrong = config | {"name": "wrong", "dataset": config["dataset"] | {"anatomy": anatomy}}
    output = snakemake(folder, wrong, check=False)
    assert f"has {PATCH.sum()} voxels, but B's responses have {MASK.sum():,}" in output
    assert not (folder / "results/wrong/fits").exists()
