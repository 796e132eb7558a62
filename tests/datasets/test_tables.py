"""Parcels' series and names as text."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fakes import smooth
from lexicortex.datasets.name_tables import read_names
from lexicortex.datasets.orientation import looks_transposed
from lexicortex.datasets.series_tables import read_series
from lexicortex.errors import InputError

NAMES = ["Frontal Pole", "Gyrus, pars triangularis", "V1"]


@given(
    st.integers(0, 999),
    st.sampled_from(["\t", ",", ";", " "]),
    st.sampled_from([None, NAMES, [0, 1, 2], [1001, 1002, 2001]]),
    st.booleans(),
    st.sampled_from(
        ["", "Series of the very first run\n\n", "# made with AFNI's 3dmaskave, unscaled\n"]
    ),
)
def test_what_is_written_is_read_back(tmp_path_factory, seed, separator, header, index, title):
    values = np.random.default_rng(seed).normal(500, 30, (40, 3)).round(3)
    values[seed % 40, seed % 3] = np.nan
    options = {"sep": separator, "decimal": "," if separator == ";" else ".", "index": index}
    options |= {"na_rep": "n/a" if separator == " " else "", "header": bool(header)}
    options |= {"index_label": False} if separator == " " else {}
    text = title + pd.DataFrame(values, columns=header).to_csv(**options)
    (path := tmp_path_factory.getbasetemp() / "series.txt").write_text(text)
    found, names = read_series(path)
    np.testing.assert_array_equal(found, values)
    assert names == [str(name) for name in header or []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1.5,2\n,\n3,4.5\n", "line 3 is empty"),
        ("a,b\n1.5,2\n#N/A,3\n3,4.5\n2,2\n", "line 3: found '#N/A'"),
        ("1.5 2 3\n2.5 3\n1.5 2 3\n1.5 2 3\n", "line 2 has 2 values"),
        ("0\n0.5\n0.25\n", "a header or data"),
        ("LATL,1.5,2.5\nRATL,2.5,0.5\n", "looks transposed"),
        ("a,b\n", "no series"),
    ],
)
def test_no_tr_is_lost_or_made_up(tmp_path, text, message):
    (path := tmp_path / "series.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_series(path)


def test_the_columns_that_afni_puts_first_are_no_parcels(tmp_path):
    rows = [f"run.nii\t{n}[?]\t{n % 3}.5\t7.25" for n in range(5)]
    (path := tmp_path / "rois.1D").write_text("\n".join(["File\tSub-brick\tMean_1\tMean_2", *rows]))
    values, names = read_series(path)
    assert (values[:, 0].tolist(), names) == ([0.5, 1.5, 2.5, 0.5, 1.5], ["Mean_1", "Mean_2"])


@pytest.mark.parametrize("seed", range(5))
def test_a_square_matrix_shows_its_orientation_by_baselines_or_by_scaling(seed):
    rng = np.random.default_rng(seed)
    noise = smooth(rng, 200, 200, memory=0.3) + smooth(rng, 200, 1)
    for run in (noise + rng.normal(500, 20, 200), (noise - noise.mean(0)) / noise.std(0)):
        run[:, 7] = np.nan
        assert looks_transposed(run.T) and not looks_transposed(run)
    assert not looks_transposed(noise)


@pytest.mark.parametrize(
    "text",
    [
        "Frontal Pole\nGyrus, pars triangularis\n\nV1\n",
        "Name\nFrontal Pole\nGyrus, pars triangularis\nV1\n",
        "Our regions\n\nLabel;ROI Name\n9;V1\n1;Frontal Pole\n2;Gyrus, pars triangularis\n",
        'index,name\n0,none\n1,Frontal Pole\n2,"Gyrus, pars triangularis"\n3,V1\n',
        "# colours\n1 Frontal Pole 1 2 3 0\n2 Gyrus, pars triangularis 1 2 3 0\n3 V1 1 2 3 0\n",
        'Frontal Pole,"Gyrus, pars triangularis",V1\n',
    ],
)
def test_names_as_people_list_them(tmp_path, text):
    (path := tmp_path / "names.txt").write_text(text)
    assert read_names(path).in_order(3, "") == NAMES
