import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nibabel.orientations import axcodes2ornt

from fake_brain import AFFINE, MASK, PATCH, SHAPE, X, Y, save_subject, save_volume
from lexicortex.anatomy import flatmap
from lexicortex.anatomy.filestore import private_subject
from lexicortex.anatomy.preparation import prepare_anatomy
from lexicortex.anatomy.slices import slice_canvas
from lexicortex.anatomy.stored import Anatomy
from lexicortex.datasets.anatomy import TRANSFORM
from lexicortex.datasets.grid import read_mask
from lexicortex.datasets.sources import Sources
from lexicortex.errors import InputError
from lexicortex.settings import parse_settings


def files_of(**anatomy):
    dataset = {"subjects": "A", "stories": "s", "words": __file__, "responses": __file__}
    dataset |= {"tr": 2, "start": 0, "anatomy": {key: str(v) for key, v in anatomy.items()}}
    study = parse_settings({"name": "s", "dataset": dataset, "models": []})
    return Sources(study).anatomy["A"]


@pytest.fixture
def mask(tmp_path):
    return {"mask": save_volume(tmp_path / "mask.nii", MASK), "order": "nilearn"}


@pytest.mark.parametrize("suffix", ["gii", "npz"])
def test_the_flatmap_is_pycortexs_own_and_survives_being_stored(tmp_path, suffix):
    files = files_of(pycortex=save_subject(tmp_path / "A", suffix))
    prepare_anatomy(files).write(tmp_path / "a.h5")
    anatomy = Anatomy.read(tmp_path / "a.h5")
    values = np.random.default_rng(0).standard_normal(MASK.sum())
    values[::7] = np.nan
    with private_subject(files.pycortex) as (cortex, subject):
        volume = np.full(SHAPE[::-1], np.nan)
        volume[MASK.T] = values
        view = cortex.Volume(volume, subject, TRANSFORM)
        expected, _ = cortex.quickflat.make_flatmap_image(view, flatmap.HEIGHT)
    np.testing.assert_allclose(anatomy.canvas.paint(values), expected, atol=1e-5)
    assert list(anatomy.regions) == ["=front <b>", "other side"]
    assert PATCH.T[MASK.T][anatomy.regions["=front <b>"]].all()


@given(st.permutations(["LR", "AP", "SI"]), st.lists(st.booleans(), min_size=3, max_size=3))
def test_slices_put_left_on_the_left_and_front_on_top_in_any_orientation(
    tmp_path_factory, axes, flips
):
    codes = [pair[flip] for pair, flip in zip(axes, flips, strict=True)]
    turned = nibabel.Nifti1Image(MASK.astype("f4"), AFFINE).as_reoriented(axcodes2ornt(codes))
    nibabel.save(turned, path := tmp_path_factory.mktemp("mask") / "m.nii")
    grid = read_mask(path, "pycortex")
    x, y, z = (slice_canvas(grid).paint(values) for values in grid.positions().T)
    lowest = z == np.nanmin(z)
    rows, columns = np.nonzero(lowest)
    assert (rows.min(), columns.min()) == (1, 1)
    assert np.corrcoef(columns, x[lowest])[0, 1] == pytest.approx(1)
    assert np.corrcoef(rows, y[lowest])[0, 1] == pytest.approx(-1)


def test_labels_give_regions_and_a_shared_name_joins_them(tmp_path, mask):
    labels = save_volume(tmp_path / "l.nii", np.where(Y < 10, 0, np.where(X < 0, 3, 40)) + PATCH)
    (names := tmp_path / "n.csv").write_text("My atlas\n\nName;Index\nNA;3\nNA;4\n01;40\n")
    regions = prepare_anatomy(files_of(**mask, regions=labels, region_names=names)).regions
    assert list(regions) == ["NA", "01"]
    assert regions["NA"].tolist() == np.flatnonzero(((X < 0) & (Y >= 10))[MASK]).tolist()
    assert list(prepare_anatomy(files_of(**mask, regions=labels)).regions) == ["3", "4", "40"]

    names.write_text("index,name\n2,a\n3,b\n39,c\n")
    with pytest.raises(InputError, match=r"no name for the labels \[4, 40\]"):
        prepare_anatomy(files_of(**mask, regions=labels, region_names=names))


@pytest.mark.parametrize(
    ("values", "affine", "message"),
    [
        (MASK.T, AFFINE, r"shape \(17, 22, 15\), but the mask has \(15, 22, 17\)"),
        (MASK, np.abs(AFFINE), "another position or orientation"),
        (MASK / 2, AFFINE, "holds fractions"),
        (~MASK, AFFINE, "0 labels inside the mask"),
        (np.stack([MASK, MASK], -1), AFFINE, "Expected one 3-D volume"),
    ],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, mask, values, affine, message):
    with pytest.raises(InputError, match=message):
        prepare_anatomy(files_of(**mask, regions=save_volume(tmp_path / "l.nii", values, affine)))


def test_surfaces_that_do_not_fit_are_refused(tmp_path, mask):
    subject = save_subject(tmp_path / "A")
    with pytest.raises(InputError, match="Did you mean 'auto'"):
        files_of(pycortex=subject, transform="Auto")
    with pytest.raises(InputError, match="lacks the flat, wm or pia surface"):
        files_of(pycortex=tmp_path)
    save_volume(mask["mask"], MASK[::-1], np.abs(AFFINE))
    with pytest.raises(InputError, match="another position or orientation"):
        prepare_anatomy(files_of(pycortex=subject, **mask))
    with pytest.raises(InputError, match="cannot be read as a NIfTI volume"):
        prepare_anatomy(files_of(mask=subject / "surfaces/wm_lh.gii", order="nilearn"))
