"""A patch that is planted in the left temporal lobe, and where it is drawn and saved."""

import nibabel
import numpy as np
import pandas as pd
import pytest
from nibabel import cifti2, gifti

from fake_group import write_group
from fakes import lagged, smooth
from lexicortex import Study
from lexicortex.anatomy.meshes import read_mesh
from lexicortex.anatomy.stored import Anatomy
from lexicortex.errors import InputError

N_TRS, SUBJECTS = 90, ("s1", "s2", "s3")
SUPERIOR_TEMPORAL = (-62, -20, 0)


def patch_on(mesh):
    """Of the left hemisphere's vertices and then the right's."""
    points = np.vstack([read_mesh(mesh, side, "pial")[0] for side in (0, 1)])
    return np.linalg.norm(points - SUPERIOR_TEMPORAL, axis=1) < 16


@pytest.fixture
def planted(tmp_path):
    config = write_group(tmp_path, 0, 3, n_trs=N_TRS, n_features=1)
    config |= {"statistics": {"permutations": 0}, "heldout": {"blocks": 2, "folds": 2}}
    config["dataset"] |= {"target_names": None, "subjects": SUBJECTS}
    signal, rng = 3 * lagged(np.load(tmp_path / "tale.npy"), [2]), np.random.default_rng(0)

    def run(patch, save, suffix, targets=("group_maps",), **dataset):
        for subject in SUBJECTS:
            save(tmp_path / subject, (signal * patch + smooth(rng, N_TRS, len(patch))).astype("f4"))
        config["dataset"] |= {"responses": "{subject}" + suffix, **dataset}
        return Study(config, tmp_path).run(*targets)

    return run


def assert_left_temporal(study, owner, values):
    """In the top left view, which has the front on its left: low, and in the middle."""
    image = Anatomy.read(study.results / f"anatomy/{owner}.h5").canvas.paint(values)
    rows, columns = np.argwhere(np.nan_to_num(image) > 0.6).T / np.array(image.shape)[:, None] * 2
    assert len(rows) > 300 and max(rows.max(), columns.max()) < 1
    assert 0.55 < np.median(rows) < 0.8 and 0.35 < np.median(columns) < 0.6


def save_gifti(stem, run):
    for side, half in zip("LR", np.hsplit(run, 2), strict=True):
        nibabel.save(gifti.GiftiImage(darrays=[gifti.GiftiDataArray(half.T)]), f"{stem}.{side}.gii")


def test_a_patch_on_fsaverage5_for_a_subject_and_for_the_group(planted):
    study = planted(patch := patch_on("fsaverage5"), save_gifti, ".{hemi}.gii", ())
    each = [study.voxel_scores(subject, "own") for subject in SUBJECTS]
    assert_left_temporal(study, "s1", each[0])
    for owner, expected in {"s2": each[1], "all": np.mean(each, axis=0)}.items():
        stem = study.results / f"volumes/{owner}/ridge/heldout_time/own/own-r"
        left, right = (nibabel.load(f"{stem}.{side}.func.gii") for side in "LR")
        assert left.meta["AnatomicalStructurePrimary"] == "CortexLeft"
        np.testing.assert_allclose(
            saved := np.r_[left.agg_data(), right.agg_data()], expected, atol=1e-6
        )
    np.testing.assert_array_equal(saved > 0.6, patch)
    assert (
        nibabel.load(study.results / "volumes/all/isc.L.func.gii").agg_data()[patch[:10_242]].min()
        > 0.7
    )


def cortex(kept):
    left, right = (
        cifti2.BrainModelAxis.from_mask(own, f"cortex_{side}")
        for side, own in zip(("left", "right"), np.split(kept, 2), strict=True)
    )
    return right + left


def test_a_patch_on_fslr_whose_file_lacks_vertices_and_has_the_right_side_first(planted):
    patch = patch_on("fslr")
    kept = patch | (np.arange(len(patch)) % 20 == 0)
    axes = cifti2.SeriesAxis(0, 2, N_TRS), cortex(kept)
    inside = np.roll(patch, 32_492)[np.roll(kept, 32_492)]

    def save(stem, run):
        nibabel.save(cifti2.Cifti2Image(run, axes), f"{stem}.dtseries.nii")

    study = planted(inside, save, ".dtseries.nii")
    saved = nibabel.load(study.results / "volumes/all/ridge/heldout_time/own/own-r.dscalar.nii")
    assert saved.header.get_axis(1) == axes[1]
    np.testing.assert_array_equal(saved.get_fdata()[0] > 0.6, inside)
    assert_left_temporal(study, "s1", saved.get_fdata()[0])


def save_table(stem, run):
    np.savetxt(f"{stem}.txt", run)


def test_a_table_of_parcels_is_named_and_placed_by_its_atlas(planted, tmp_path):
    labels = np.where(patch_on("fsaverage5"), 3, 1 + np.arange(20_484) % 2)
    colours, names = np.arange(1, 17).reshape(4, 4), ["unknown", "odd", "even", "temporal"]
    for side, half in zip(("lh", "rh"), np.split(labels, 2), strict=True):
        nibabel.freesurfer.write_annot(tmp_path / f"{side}.annot", half, colours, names)
    with pytest.raises(InputError, match=r"5 parcels, but .* 6 columns"):
        planted(np.arange(6) == 2, save_table, ".txt", atlas="{hemi}.annot")
    study = planted(np.arange(5) == 2, save_table, ".txt", ("group_maps", "group_scores"))
    rows = study.group().query("metric == 'r' and region != 'all'")
    assert list(rows.region) == ["L odd", "L even", "temporal", "R odd", "R even"]
    assert_left_temporal(study, "atlas", rows.value.to_numpy())
    saved = nibabel.load(study.results / "volumes/all/isc.L.func.gii").agg_data()
    np.testing.assert_array_equal(saved > 0.6, labels[:10_242] == 3)


def test_parcels_of_a_volume_are_painted_back_into_it(planted, tmp_path):
    labels = np.random.default_rng(0).choice([0, 4, 9, 11], (6, 7, 5)).astype("i2")
    nibabel.save(nibabel.Nifti1Image(labels, np.eye(4)), tmp_path / "atlas.nii")
    pd.DataFrame({"index": [11, 9, 4], "name": list("cba")}).to_csv(
        tmp_path / "names.csv", index=False
    )
    study = planted(
        np.arange(3) == 1,
        save_table,
        ".txt",
        ("group_maps", "group_scores"),
        atlas="atlas.nii",
        target_names="names.csv",
    )
    saved = nibabel.load(
        study.results / "volumes/all/ridge/heldout_time/own/own-r.nii.gz"
    ).get_fdata()
    np.testing.assert_array_equal(saved > 0.6, labels == 9)
    assert list(study.group().query("metric == 'r' and value > 0.6").region) == ["b"]
