"""One simulated study, saved in each format of responses."""

import json

import h5py
import nibabel
import numpy as np
import pandas as pd
import pytest
from nibabel import cifti2, gifti

from lexicortex import Study
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scans import open_scan
from lexicortex.datasets.simulation import language_sources
from lexicortex.datasets.sources import Sources
from lexicortex.errors import InputError
from lexicortex.evaluation.checks import check_data
from lexicortex.stimulus import Timing

TR, N_TRS, N_REPEATS = 1.5, 330, 3
MASK = np.random.default_rng(0).random((5, 6, 4)) < 0.5
AFFINE = np.diag([-3.0, 3, 3, 1])
FUNC = "deriv/sub-01/ses-{repeat}/func/sub-01_ses-{repeat}_task-tale_"
MOTION = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"]
CLEAN = {"detrend": True, "standardize": True, "confounds": MOTION}
TABLES = {"confounds": FUNC + "desc-confounds_timeseries.tsv", "clean": CLEAN}
BIDS = {"folder": "deriv", "repeats": True}
FORMATS = {
    "npy": {"responses": "run{repeat}.npy", **TABLES},
    "hdf5": {"responses": "run{repeat}.h5", **TABLES},
    "nifti": {"responses": FUNC + "space-T1w_desc-preproc_bold.nii.gz", **TABLES}
    | {"anatomy": {"mask": "mask.nii"}},
    "gifti": {"responses": FUNC + "hemi-{hemi}_space-fsnative_bold.func.gii", **TABLES},
    "cifti": {"responses": FUNC + "space-fsLR_den-91k_bold.dtseries.nii", **TABLES},
    **{
        f"fmriprep {kind}": {"fmriprep": BIDS | {"format": kind}}
        for kind in ("volume", "gifti", "cifti")
    },
}


def save_run(folder, repeat, run, motion):
    stem = folder / FUNC.format(repeat=repeat)
    stem.parent.mkdir(parents=True)
    np.save(folder / f"run{repeat}.npy", run)
    with h5py.File(folder / f"run{repeat}.h5", "w") as file:
        file["data"] = run
    volume = np.zeros((*MASK.shape, N_TRS), np.float32)
    volume[MASK] = run.T
    nibabel.save(nibabel.Nifti1Image(volume, AFFINE), f"{stem}space-T1w_desc-preproc_bold.nii.gz")
    for path in (f"{stem}space-T1w_desc-brain_mask.nii.gz", folder / "mask.nii"):
        nibabel.save(nibabel.Nifti1Image(MASK.astype("u1"), AFFINE), path)
    for side, half in zip("LR", np.split(run, [25], axis=1), strict=True):
        arrays = [gifti.GiftiDataArray(row, "time series") for row in half]
        nibabel.save(
            gifti.GiftiImage(darrays=arrays), f"{stem}hemi-{side}_space-fsnative_bold.func.gii"
        )
    axes = cifti2.SeriesAxis(0, TR, N_TRS), cifti2.BrainModelAxis.from_mask(MASK, affine=AFFINE)
    nibabel.save(cifti2.Cifti2Image(run, axes), f"{stem}space-fsLR_den-91k_bold.dtseries.nii")
    table = pd.DataFrame(motion, columns=MOTION)
    table = table.assign(framewise_displacement=table.trans_x.diff())
    table.to_csv(f"{stem}desc-confounds_timeseries.tsv", sep="\t", na_rep="n/a", index=False)


@pytest.fixture
def folder(tmp_path, words, monkeypatch):
    """Three runs with drift and motion. The audio starts 9 s into each, and voxel 4 is constant."""
    monkeypatch.chdir(tmp_path)
    words[words.offset < 470].to_csv("tale.csv")
    rng = np.random.default_rng(0)
    signal = language_sources(words, Timing(TR, -9), N_TRS)[:, :1] * rng.normal(size=MASK.sum())
    for repeat in (1, 2, 10):
        motion = rng.standard_normal((N_TRS, 6))
        run = 900 + 0.1 * np.arange(N_TRS)[:, None] + motion @ rng.normal(0, 2, (6, MASK.sum()))
        run += signal + rng.standard_normal(signal.shape)
        run[:, 4] = 700
        save_run(tmp_path, repeat, run.astype(np.float32), motion)
    return tmp_path


def locate(settings, **more):
    dataset = {"subjects": "01", "stories": "tale", "words": "tale.csv", "tr": TR, "start": -9}
    dataset |= {"trim": [4, 2]} | settings
    study = Study({"name": "s", "dataset": dataset, "models": [], **more})
    sources = Sources(study.settings)
    return study, sources, check_data(**sources.checks(sources.paths))


def voxel_scores(settings, features=None):
    chosen = (
        {"features": {"own": features}, "controls": []} if features else {"controls": "word_rate"}
    )
    study, _, sizes = locate(settings, directions="encoding", **chosen)
    assert sizes[["repeats", "trs"]].values.tolist() == [[N_REPEATS, N_TRS - 6]]
    return study.run("scores").voxel_scores("01", "own" if features else "word_rate")


def test_every_format_gives_the_same_scores_and_cleaning_recovers_the_signal(folder):
    scores = {name: voxel_scores(settings) for name, settings in FORMATS.items()}
    for r in scores.values():
        np.testing.assert_allclose(r, scores["npy"], atol=1e-6)
    assert np.flatnonzero(np.isnan(scores["npy"])).tolist() == [4]
    raw = voxel_scores({"responses": "run{repeat}.npy", "clean": {"detrend": False}})
    assert np.nanmean(scores["npy"]) > max(0.4, 1.5 * np.nanmean(raw))


def test_cleaning_is_least_squares_on_the_trimmed_run(folder):
    with open_scan(locate(FORMATS["npy"])[1].scans["01"]["tale"]) as repeats:
        ours = repeats.read(slice(5, 9))[2]
    motion = pd.read_csv(TABLES["confounds"].format(repeat=10), sep="\t")[MOTION]
    time = (np.arange(N_TRS - 6)[:, None] + 0.5) / (N_TRS - 6)
    design = np.hstack([time, time**2, np.cos(np.pi * time * np.arange(8)), motion[4:-2]])
    run = np.load("run10.npy")[4:-2, 5:9].astype(float)
    residual = run - design @ np.linalg.lstsq(design, run)[0]
    np.testing.assert_allclose(ours, residual / residual.std(axis=0, ddof=1), atol=1e-8)


def test_own_features_are_trimmed_with_the_scan(folder, words):
    np.save("own.npy", language_sources(words, Timing(TR, -9 + 3 * TR), N_TRS)[:, 0])
    locate(FORMATS["npy"], features={"own": "own.npy"})
    own = voxel_scores(FORMATS["npy"], "own.npy")
    assert np.nanmean(own) > np.nanmean(voxel_scores(FORMATS["npy"]))
    np.save("own.npy", np.ones((7, N_TRS)))
    with pytest.raises(InputError, match="Transpose it"):
        locate(FORMATS["npy"], features={"own": "own.npy"})


def write_sidecars(folder, *start_times, tr=TR):
    for bold, start in zip(sorted(folder.rglob("*preproc_bold.nii.gz")), start_times, strict=True):
        sidecar = bold.with_name(bold.name.replace(".nii.gz", ".json"))
        sidecar.write_text(json.dumps({"RepetitionTime": tr, "StartTime": start}))


@pytest.mark.parametrize(("start_time", "start"), [(TR / 2, -3), (0, -3.75), (0.7, -3.05)])
def test_start_time_and_trim_move_the_rows(folder, start_time, start):
    write_sidecars(folder, *[start_time] * 3)
    assert locate(FORMATS["fmriprep volume"])[1].timing["tale"] == Timing(TR, start)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fmriprep": {"folder": "deriv"}}, "3 runs .* dataset.fmriprep.repeats"),
        ({"fmriprep": BIDS | {"entities": {"space": "t1"}}}, "Did you mean 'T1w'"),
        ({"fmriprep": BIDS, "stories": "tales"}, "no run with task 'tales'. Did you mean 'tale'"),
        ({"fmriprep": BIDS, "clean": {"confounds": "trans-x"}}, "Did you mean 'trans_x'"),
        (FORMATS["cifti"] | {"tr": 1.55}, "has a TR of 1.5 s, but dataset.tr is 1.55"),
        (FORMATS["nifti"] | {"anatomy": {}}, "need dataset.anatomy.mask"),
        (FORMATS["nifti"] | {"anatomy": {"mask": "other.nii"}}, r"mask has \(4, 6, 5\). Set"),
        (FORMATS["npy"] | {"responses": "rnu{repeat}.npy"}, "Did you mean 'run1.npy'"),
        (FORMATS["npy"] | {"trim": [300, 30]}, "too few to trim"),
    ],
)
def test_names_what_is_wrong(folder, changes, message):
    nibabel.save(nibabel.Nifti1Image(MASK.T.astype("u1"), AFFINE), "other.nii")
    with pytest.raises(InputError, match=message):
        locate(changes)


def test_runs_that_do_not_belong_together_are_refused(folder):
    write_sidecars(folder, 0, 0.7, 0.7)
    with pytest.raises(InputError, match=r"0\.7 s apart in StartTime"):
        locate(FORMATS["fmriprep volume"])
    np.save("run2.npy", np.load("run2.npy")[:200])
    with (
        pytest.raises(InputError, match="list each part as a story"),
        open_scan(Scan([["run1.npy"], ["run2.npy"]])),
    ):
        pass
    next(folder.rglob("*preproc_bold.nii.gz")).rename(
        FUNC.format(repeat=1) + "space-MNI_desc-preproc_bold.nii"
    )
    with pytest.raises(InputError, match=r"several of \{'space': \['MNI', 'T1w'\]"):
        locate(FORMATS["fmriprep volume"])


def test_a_story_can_be_one_session_of_a_task(folder):
    settings = {"fmriprep": {"folder": "deriv"}, "by_story": {"tale": {"entities": {"ses": 10}}}}
    ((file,),) = locate(settings)[1].scans["01"]["tale"].runs
    assert "ses-10" in file
