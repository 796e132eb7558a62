"""One simulated study, saved in each format of responses."""

import json
from itertools import product

import h5py
import nibabel
import numpy as np
import pandas as pd
import pytest
from nibabel import cifti2, gifti
from nilearn.maskers import NiftiLabelsMasker
from scipy.io import savemat

from lexicortex import Study
from lexicortex.datasets.fmriprep import confounds_file, find_runs, mask_file
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scans import open_scan
from lexicortex.datasets.simulation import language_sources
from lexicortex.datasets.sources import Sources
from lexicortex.datasets.target_names import name_targets
from lexicortex.errors import InputError
from lexicortex.errors.presence import check_fetched
from lexicortex.evaluation.checks import check_data
from lexicortex.settings.scans import FMRIPrep
from lexicortex.stimulus import Timing

TR, N_TRS, N_REPEATS = 1.5, 330, 3
MASK = np.random.default_rng(0).random((5, 6, 4)) < 0.5
AFFINE = np.diag([-3.0, 3, 3, 1])
FUNC = "deriv/sub-01/ses-{repeat}/func/sub-01_ses-{repeat}_task-tale_"
MOTION = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"]
CLEAN = {"detrend": True, "standardize": True, "confounds": MOTION}
TABLES = {"confounds": FUNC + "desc-confounds_timeseries.tsv", "clean": CLEAN}
NAMES = [f"area {n}" for n in range(MASK.sum())]
TEXTS = {
    ".txt": lambda path, run: np.savetxt(path, run, "%16.8e"),
    ".1D": lambda path, run: np.savetxt(path, run, header="\t#".join(NAMES), delimiter="\t"),
    ".tsv": lambda path, run: pd.DataFrame(run, columns=NAMES).to_csv(path, sep="\t", index=False),
    ".csv": lambda path, run: pd.DataFrame(run).to_csv(path),
    "-timed.csv": lambda path, run: pd.DataFrame(run, TR * np.arange(len(run)), NAMES).to_csv(
        path, sep=";", decimal=",", index_label="Zeit"
    ),
}
BIDS = {"folder": "deriv", "repeats": True}
FORMATS = {
    "npy": {"responses": "run{repeat}.npy", **TABLES},
    "hdf5": {"responses": "run{repeat}.h5", **TABLES},
    "nifti": {"responses": FUNC + "space-T1w_desc-preproc_bold.nii.gz", **TABLES}
    | {"anatomy": {"mask": "mask.nii"}},
    **{
        name: {"responses": f"run{{repeat}}{name}", **TABLES}
        for name in (*TEXTS, ".npz", ".mat", "-7.3.mat", ".ptseries.nii")
    },
    **{
        f"transposed {name}": {"responses": f"turned{{repeat}}{name}", "transpose": True, **TABLES}
        for name in (".npy", ".csv", "-7.3.mat")
    },
    "halves": {"responses": "run{repeat}{hemi}.npy", **TABLES},
    "gifti": {"responses": FUNC + "hemi-{hemi}_space-fsnative_bold.func.gii", **TABLES},
    "cifti": {"responses": FUNC + "space-fsLR_den-91k_bold.dtseries.nii", **TABLES},
    **{
        f"fmriprep {kind}": {"fmriprep": BIDS | {"format": kind}}
        for kind in ("volume", "gifti", "cifti")
    },
}


def save_as_matlab_7_3(path, array):
    """HDF5 after a header of 512 bytes, with the axes in reverse."""
    with h5py.File(path, "w", userblock_size=512) as file:
        file["study/bold"], file["tr"] = array.T, [[TR]]
        file["study/bold"].attrs["MATLAB_class"] = np.bytes_("single")


def save_as_parcels(folder, repeat, run):
    for name, save in TEXTS.items():
        save(folder / f"run{repeat}{name}", run.astype(float))
    np.savez_compressed(folder / f"run{repeat}.npz", series=run, names=NAMES, notes={"a": 1})
    savemat(folder / f"run{repeat}.mat", {"study": {"bold": run, "tr": TR}, "name": "tale"})
    save_as_matlab_7_3(folder / f"run{repeat}-7.3.mat", run)
    save_as_matlab_7_3(folder / f"turned{repeat}-7.3.mat", run.T)
    np.save(folder / f"turned{repeat}.npy", run.T)
    pd.DataFrame(run.T.astype(float), NAMES).to_csv(folder / f"turned{repeat}.csv")
    for side, half in zip("LR", np.split(run, [25], axis=1), strict=True):
        np.save(folder / f"run{repeat}{side}.npy", half)
    voxels = cifti2.BrainModelAxis.from_mask(MASK, affine=AFFINE)
    parcels = cifti2.ParcelsAxis.from_brain_models([(a, voxels[[n]]) for n, a in enumerate(NAMES)])
    image = cifti2.Cifti2Image(run, (cifti2.SeriesAxis(0, TR, N_TRS), parcels))
    nibabel.save(image, folder / f"run{repeat}.ptseries.nii")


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
    for repeat in (1, 2, 10):
        save_as_parcels(folder, repeat, np.load(f"run{repeat}.npy"))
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


def names_of(settings):
    sources = locate(settings)[1]
    return name_targets(sources.scans["01"].values(), sources.target_names)


def test_a_header_names_the_columns_and_a_transposed_matrix_is_named_as_such(folder):
    for repeat in (1, 2, 10):
        save_as_parcels(folder, repeat, np.load(f"run{repeat}.npy"))
    for name in (".1D", ".tsv", "-timed.csv", ".ptseries.nii", "transposed .csv"):
        assert names_of(FORMATS[name]) == NAMES
    assert names_of(FORMATS[".txt"])[:2] == ["1", "2"]
    assert names_of(FORMATS[".mat"] | {"target_names": NAMES}) == NAMES
    for name in (".npy", ".csv", "-7.3.mat"):
        with pytest.raises(InputError, match="looks transposed"):
            locate(FORMATS[f"transposed {name}"] | {"transpose": None})
    for names, message in ((NAMES[::-1], "another order"), (NAMES[1:], f"{len(NAMES)} columns")):
        with pytest.raises(InputError, match=message):
            locate(FORMATS[".tsv"] | {"target_names": names})
    pd.read_csv("run2.tsv", sep="\t")[NAMES[::-1]].to_csv("run2.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match=r"Series 1 is 'area 0' in run1\.tsv"):
        locate(FORMATS[".tsv"])


LABELS = np.random.default_rng(1).choice([0, 3, 7, 20], MASK.sum()).astype(np.int32)
LABELS[4], REGIONS = 3, {0: "???", 3: "front", 7: "side", 20: "back"}


def save_atlases():
    volume = np.zeros(MASK.shape, np.int32)
    volume[MASK] = LABELS
    nibabel.save(nibabel.Nifti1Image(volume, AFFINE), "atlas.nii.gz")
    flipped = AFFINE @ nibabel.affines.from_matvec(np.diag([-1, 1, 1]), [4, 0, 0])
    nibabel.save(nibabel.Nifti1Image(volume[::-1], flipped), "atlas-MNI.nii")
    table = gifti.GiftiLabelTable()
    for key, name in REGIONS.items():
        table.labels.append(label := gifti.GiftiLabel(key))
        label.label = name
    for side, half in zip("LR", np.split(LABELS, [25]), strict=True):
        arrays = [gifti.GiftiDataArray(half, "label")]
        nibabel.save(gifti.GiftiImage(darrays=arrays, labeltable=table), f"{side}.label.gii")
        places, colours = np.searchsorted([*REGIONS], half), np.arange(1, 17).reshape(4, 4)
        nibabel.freesurfer.write_annot(
            f"{side.lower()}h.annot", places, colours, [*REGIONS.values()]
        )
    kept = np.flatnonzero(LABELS)[::-1]
    voxels = cifti2.BrainModelAxis.from_mask(MASK, affine=AFFINE)[kept]
    names = cifti2.LabelAxis(["atlas"], [{k: (name, (0, 0, 0, 1)) for k, name in REGIONS.items()}])
    nibabel.save(cifti2.Cifti2Image(LABELS[None, kept], (names, voxels)), "atlas.dlabel.nii")


def parcel_means(settings):
    with open_scan(locate(settings)[1].scans["01"]["tale"]) as repeats:
        return repeats.raw(slice(None))[0]


def test_an_atlas_gives_the_means_of_its_live_voxels_in_each_format(folder):
    save_atlases()
    run, live = np.load("run1.npy")[4:-2].astype(float), np.arange(len(LABELS)) != 4
    sides = np.arange(len(LABELS)) < 25, np.arange(len(LABELS)) >= 25
    whole, halves = (
        np.column_stack(
            [run[:, (n == LABELS) & live & own].mean(1) for own in parts for n in (3, 7, 20)]
        )
        for parts in ([True], sides)
    )
    bold = FORMATS["nifti"]["responses"].format(repeat=1)
    nilearn = NiftiLabelsMasker("atlas.nii.gz", standardize=None).fit_transform(bold)
    np.testing.assert_allclose(whole[:, 1:], nilearn[4:-2, 1:], rtol=1e-6)
    (folder / "names.txt").write_text("0 none\n20 back\n3 front\n7 side\n")
    volume = {"atlas": "atlas.nii.gz", "target_names": "names.txt"}
    for settings in (
        FORMATS["nifti"] | volume | {"anatomy": {}},
        FORMATS["fmriprep volume"] | volume,
        FORMATS["fmriprep cifti"] | {"atlas": "atlas.dlabel.nii"},
    ):
        np.testing.assert_allclose(parcel_means(settings), whole, rtol=1e-12)
        assert names_of(settings) == ["front", "side", "back"]
    for atlas in ("{hemi}.label.gii", "{hemi}.annot"):
        np.testing.assert_allclose(
            parcel_means(settings := FORMATS["gifti"] | {"atlas": atlas}), halves
        )
        assert names_of(settings)[2:4] == ["L back", "R front"]
    with pytest.raises(InputError, match="cannot divide"):
        locate(FORMATS["cifti"] | {"atlas": "atlas.nii.gz"})

    with pytest.raises(InputError, match="different grids"):
        locate(FORMATS["fmriprep volume"] | {"atlas": "atlas-MNI.nii"})
    for path in [*folder.rglob("*space-T1w*")]:
        path.rename(str(path).replace("T1w", "MNI152NLin6Asym"))
    resampled = parcel_means(FORMATS["fmriprep volume"] | {"atlas": "atlas-MNI.nii"})
    np.testing.assert_allclose(resampled, whole, rtol=1e-12)


def test_any_entity_chooses_a_run_and_its_echoes_share_confounds_and_a_mask(tmp_path):
    (func := tmp_path / "sub-01/func").mkdir(parents=True)
    for ce, cohort in product(("gd", "none2"), (1, 2)):
        run, grid = f"sub-01_task-tale_ce-{ce}_", f"space-MNIInfant_cohort-{cohort}_"
        for echo, desc in product((1, 2), ("preproc", "smooth")):
            (func / f"{run}echo-{echo}_{grid}desc-{desc}_bold.nii.gz").touch()
        (func / f"{run}{grid}desc-brain_mask.nii.gz").touch()
    (table := func / "sub-01_task-tale_ce-gd_desc-confounds_regressors.tsv").symlink_to(
        "/annex/objects/a"
    )
    wanted = {"task": "tale", "ce": "gd", "cohort": "2", "echo": "1"}
    ((bold,),) = find_runs(FMRIPrep(folder=tmp_path), "01", wanted)
    assert bold.name.endswith("ce-gd_echo-1_space-MNIInfant_cohort-2_desc-preproc_bold.nii.gz")
    assert mask_file(bold).name.endswith("ce-gd_space-MNIInfant_cohort-2_desc-brain_mask.nii.gz")
    with pytest.raises(InputError, match=f"datalad get '{table}'"):
        check_fetched(confounds_file(bold))
    ((smooth,),) = find_runs(FMRIPrep(folder=tmp_path), "01", wanted | {"desc": "smooth"})
    assert "smooth" in smooth.name and mask_file(smooth) == mask_file(bold)
