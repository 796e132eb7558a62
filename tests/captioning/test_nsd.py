"""NSD, Algonauts and COCO, on files that are built here index by index, not by the simulator."""

import json
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import h5py
import nibabel
import numpy as np
import pandas as pd
import pytest
import scipy.io

from lexicortex.captioning.data import coco, layout, sources
from lexicortex.captioning.data.nsd import read_session
from lexicortex.datasets.downloads import fetch
from lexicortex.datasets.grid import read_mask
from lexicortex.errors import InputError

SHAPE, N_IMAGES, N_SHARED = (4, 6, 5), 400, 40
INSIDE = [(0, 5, 1), (1, 0, 4), (2, 3, 1), (3, 1, 0)]
BETAS = "nsddata_betas/ppdata/subj02/func1pt8mm/betas_fithrf_GLMdenoise_RR"
MASK = "nsddata/ppdata/subj02/func1pt8mm/roi/nsdgeneral.nii.gz"
INFO = "nsddata/experiments/nsd/nsd_stim_info_merged.csv"


def planted(nsd_id):
    """What each voxel of the mask holds for an image."""
    return np.array([nsd_id, -nsd_id, nsd_id % 7, nsd_id % 11 * 5])


@pytest.fixture(scope="module")
def nsd(tmp_path_factory):
    """A copy with two sessions of subject 2, and the nsdId that each of its trials showed."""
    root, rng = tmp_path_factory.mktemp("nsd"), np.random.default_rng(0)
    for folder in (root / BETAS, (root / MASK).parent, (root / INFO).parent, root / "annotations"):
        folder.mkdir(parents=True)
    subjectim = rng.permutation(8 * N_IMAGES).reshape(8, N_IMAGES).astype(np.uint16) + 1
    ordering = rng.integers(1, N_IMAGES + 1, (1, 30_000), np.uint16)
    design = {"subjectim": subjectim, "masterordering": ordering}
    scipy.io.savemat(root / "nsddata/experiments/nsd/nsd_expdesign.mat", design)
    shown = [int(subjectim[1][position - 1]) - 1 for position in ordering[0, :1500]]

    ids = np.arange(8 * N_IMAGES)
    info = {
        "cocoId": ids + 9000,
        "nsdId": ids,
        "shared1000": np.isin(ids + 1, subjectim[1, :N_SHARED]),
    }
    pd.DataFrame(info).to_csv(root / INFO)
    for parity, split in enumerate(coco.SPLITS):
        captions = [
            {"image_id": i + 9000, "caption": f"Picture {i},\n {wording} "}
            for wording in ("first", "second")
            for i in range(parity, len(ids), 2)
        ]
        (root / f"annotations/captions_{split}.json").write_text(
            json.dumps({"annotations": captions})
        )

    mask = np.full(SHAPE, -1, np.int16)
    mask[0] = 0
    for voxel in INSIDE:
        mask[voxel] = 1
    nibabel.save(nibabel.Nifti1Image(mask, np.eye(4)), root / MASK)
    for session in (1, 2):
        volume = rng.integers(-999, 999, (*SHAPE, 750), np.int16)
        reverse = rng.integers(-999, 999, (750, *SHAPE[::-1]), np.int16)
        for trial in range(750):
            values = planted(shown[750 * (session - 1) + trial]) * session + 100 * session
            for (x, y, z), value in zip(INSIDE, values, strict=True):
                volume[x, y, z, trial] = reverse[trial, z, y, x] = value
        stem = root / BETAS / f"betas_session{session:02}"
        nibabel.save(nibabel.Nifti1Image(volume, np.eye(4)), f"{stem}.nii.gz")
        with h5py.File(f"{stem}.hdf5", "w") as file:
            file["betas"] = reverse
    return root, np.array(shown), set(subjectim[1, :N_SHARED] - 1)


@pytest.mark.parametrize("suffix", ["nii.gz", "hdf5"])
def test_a_session_gives_percent_signal_change_in_the_mask(nsd, suffix):
    root, shown, _ = nsd
    betas = read_session(
        f"{root}/{BETAS}/betas_session01.{suffix}", read_mask(root / MASK, "nilearn")
    )
    np.testing.assert_allclose(betas, [(planted(i) + 100) / 300 for i in shown[:750]], rtol=1e-6)


@pytest.mark.parametrize("file_format", ["nifti", "hdf5"])
def test_planted_identities_survive_to_the_averages_and_their_captions(nsd, prepare, file_format):
    root, shown, shared = nsd
    sides = prepare(source="nsd", root=str(root), coco=str(root), sessions=2, format=file_format)
    expected = np.array([planted(i) for i in shown], float)
    for session, ids in zip(np.split(expected, 2), np.split(shown, 2), strict=True):
        basis = session[~np.isin(ids, list(shared))]
        session[:] = (session - basis.mean(axis=0)) / basis.std(axis=0)
    for name, side in sides.items():
        for image, response, captions in zip(
            side.images, side.responses, side.references, strict=True
        ):
            nsd_id = int(image.removeprefix("nsd-"))
            assert (nsd_id in shared) == (name == "test")
            assert captions == [f"Picture {nsd_id}, first", f"Picture {nsd_id}, second"]
            np.testing.assert_allclose(response, expected[shown == nsd_id].mean(axis=0), atol=1e-4)
    assert sum(len(side.images) for side in sides.values()) == len(set(shown))


def test_betas_of_another_shape_or_cut_short_are_refused(nsd, tmp_path):
    grid = read_mask(nsd[0] / MASK, "nilearn")
    with h5py.File(tmp_path / "unreversed.hdf5", "w") as file:
        file["betas"] = np.zeros((*SHAPE, 750), np.int16)
    with pytest.raises(InputError, match=r"\(4, 6, 5, 750\).*\(750, 5, 6, 4\)"):
        read_session(str(tmp_path / "unreversed.hdf5"), grid)
    whole = (nsd[0] / BETAS / "betas_session01.nii.gz").read_bytes()
    (tmp_path / "cut.nii.gz").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="Download it again"):
        read_session(str(tmp_path / "cut.nii.gz"), grid)


def test_algonauts_rows_follow_the_numbers_in_the_image_names(nsd, prepare, tmp_path):
    root, shown, shared = nsd
    ids = np.array(list(dict.fromkeys(shown)))
    folder = tmp_path / "subj02/training_split"
    for name in ("training_images", "training_fmri"):
        (folder / name).mkdir(parents=True)
    for row, nsd_id in enumerate(ids, start=1):
        (folder / f"training_images/train-{row:04}_nsd-{nsd_id:05}.png").touch()
    values = np.array([planted(i) for i in ids], np.float32)
    np.save(folder / "training_fmri/lh_training_fmri.npy", values[:, :1])
    np.save(folder / "training_fmri/rh_training_fmri.npy", values[:, 1:])
    dataset = {"source": "algonauts", "root": str(tmp_path), "coco": str(root)}
    dataset["stimulus_info"] = str(root / INFO)

    test = prepare(**dataset)["test"]
    found = [int(image[4:]) for image in test.images]
    assert set(found) == shared & set(ids)
    basis = values[~np.isin(ids, found)]
    restored = test.responses * basis.std(axis=0) + basis.mean(axis=0)
    np.testing.assert_allclose(restored, [planted(i) for i in found], atol=0.01)

    next(folder.glob("training_images/train-0007*")).unlink()
    with pytest.raises(InputError, match="none missing"):
        prepare(**dataset)


def test_half_of_coco_is_not_enough(nsd, prepare):
    half = str(nsd[0] / "annotations/captions_val2017.json")
    with pytest.raises(InputError, match="train2017 and val2017"):
        prepare(source="nsd", root=str(nsd[0]), coco=half, sessions=2)


def test_missing_sessions_are_listed_before_any_job(nsd, sources_of):
    with pytest.raises(InputError, match=r"(?s)betas_session03\.nii\.gz does not.*and 26 more"):
        sources_of(source="nsd", root=str(nsd[0]))


def test_nothing_of_nsd_is_downloaded_without_agreeing_to_its_terms(sources_of):
    with pytest.raises(InputError, match="agree_to_nsd_terms"):
        sources_of(source="nsd")
    downloads = sources_of(source="nsd", subjects=["subj04"], agree_to_nsd_terms=True).downloads
    assert len(downloads) == 30 + 4
    assert all(download.urls[0].endswith(download.path) for download in downloads.values())


def test_nsd_and_coco_download_into_a_study(nsd, sources_of, prepare, tmp_path, monkeypatch):
    root = nsd[0]
    shutil.make_archive(root / "coco", "zip", root, "annotations")
    dataset = {"source": "nsd", "sessions": 1}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(layout, "BUCKET", address := f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(sources, "COCO_URL", f"{address}/coco.zip")
        for path, download in sources_of(**dataset, agree_to_nsd_terms=True).downloads.items():
            assert download.urls[0].startswith(address)
            fetch(download, tmp_path / path)
        server.shutdown()
    downloaded = prepare(**dataset, agree_to_nsd_terms=True)["test"]
    copied = prepare(**dataset, root=str(root), coco=str(root))["test"]
    assert downloaded.references == copied.references
    np.testing.assert_array_equal(downloaded.responses, copied.responses)


def test_real_coco_files_read_alike_from_a_folder_and_a_zip(mirror, tmp_path):
    files = coco.annotation_files(mirror / "coco/mini")
    with zipfile.ZipFile(archive := tmp_path / coco.ARCHIVE, "w") as packed:
        for file in files:
            packed.write(file, f"annotations/{file.name}")
    captions, categories = coco.read_captions(files), coco.read_categories(files)
    assert (captions, categories) == (
        coco.read_captions([archive]),
        coco.read_categories([archive]),
    )
    assert len(captions) == 159
    assert captions[205401][0] == "A plane floating on top of a lake surrounded by mountains."
    assert categories[205401] == "vehicle"
