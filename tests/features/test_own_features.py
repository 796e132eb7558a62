"""A user's tables with onsets, and word vectors."""

import numpy as np
import pandas as pd
import pytest

from lexicortex.errors import InputError
from lexicortex.features.tabled import TabledFeatures
from lexicortex.features.vectors import WordVectors
from lexicortex.stimulus import Timing
from lexicortex.stimulus.word_file import WordFile

TIMING = Timing(2, 10)
VECTORS = {"the": [1, 2.5, 3], "Ferry": [4, 5, 6.5], "ferry": [7, 8.5, 9], "Oslo": [0.5, 1, -1]}


@pytest.fixture
def spoken(words):
    return words.query("offset < 120")


@pytest.fixture
def measure(tmp_path, spoken):
    spoken.to_csv(tmp_path / "words.csv", index=False)

    def read(*tables, **saving):
        paths = {f"story{n}": tmp_path / f"{n}.csv" for n in range(len(tables))}
        for path, table in zip(paths.values(), tables, strict=True):
            text = table if isinstance(table, str) else table.to_csv(**{"index": False} | saving)
            path.write_text(text)
        words = dict.fromkeys(paths, WordFile(tmp_path / "words.csv"))
        return [own.series.at(TIMING, 50) for own in TabledFeatures(paths, words).measure()]

    return read


def test_features_at_words_are_summed_as_a_models_are_however_the_table_is_saved(measure, spoken):
    values = np.random.default_rng(0).standard_normal((len(spoken), 2))
    table = spoken.assign(a=values[:, 0], b=values[:, 1])
    lasting = table.assign(offset=table.offset - table.onset).rename(columns={"offset": "Duration"})
    read = [
        *measure(table, table[["b", "offset", "a", "onset"]].assign(pos="NOUN"), lasting),
        *measure(table, sep=";", decimal=",", index=True),
        *measure(table, sep=" "),
        *measure("My features\n\n" + table.to_csv(sep="\t", index=False).upper() + "\t\t\n"),
    ]
    for rows in read:
        np.testing.assert_allclose(rows, TIMING.resample(spoken, values, 50), atol=1e-5)


@pytest.mark.parametrize("rate", [0.5, 1, 29.97, 100])
def test_a_signal_is_the_same_at_any_rate(measure, rate):
    times = np.arange(0, 120, 1 / rate)
    starts = pd.DataFrame({"onset": times.round(2), "x": np.sin((times + 0.5 / rate) / 5)})
    moments = pd.DataFrame({"Time (s)": times.round(2), "x": np.sin(times / 5)})
    for rows in measure(starts, moments):
        np.testing.assert_allclose(rows[:, 0], np.sin((11 + 2 * np.arange(50)) / 5), atol=0.02)


def test_long_stretches_hold_their_values(measure):
    (rows,) = measure("onset,duration,x\n10,20,3\n50,31,-1\n90,25,0.5\n")
    assert rows[[5, 15, 27], 0] == pytest.approx([3, 0, -1], abs=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(onset=1000 * t.onset, offset=1000 * t.offset), "Expected seconds"),
        (lambda t: t[:60], "for the whole story"),
        (lambda t: t.assign(x=t.x.mask(t.index == 7)), "line 9: x is ''"),
        (lambda t: t.assign(x=t.x.astype(str).mask(t.index == 7, "#N/A")), "line 9: x is '#N/A'"),
        (lambda t: pd.concat([t[:9], t[:9].sum().to_frame().T]), "a row of totals"),
        (lambda t: pd.concat([t, t]), "time runs backwards"),
        (lambda t: t.rename(columns={"x": "y"}), "Give every story the same columns"),
        (lambda t: t.drop(columns="onset"), "no header with the column onset"),
        (lambda t: t.drop(columns="x"), "no column of numbers"),
    ],
)
def test_a_table_that_would_mislead_is_refused(measure, spoken, change, message):
    table = spoken.assign(x=spoken.word.str.len())
    with pytest.raises(InputError, match=message):
        measure(table, change(table))


def vectors(folder, text, **options):
    (folder / "vectors.txt").write_text(text)
    (folder / "w.csv").write_text("word,onset\nThe,0\nFerry!,0.5\nOSLO,1\nquay,1.5\n")
    own = WordVectors(folder / "vectors.txt", {"s": WordFile(folder / "w.csv")}, **options)
    return next(own.measure())


@pytest.mark.parametrize(
    ("header", "separator", "end"),
    [
        ("", " ", "\n"),
        ("4 3\n", " ", " \n"),
        ("", "\t", "\r\n"),
        ("My vectors\n\nword,d1,d2,d3\n", ",", "\n"),
        (",0,1,2\n", ",", "\n"),
    ],
)
def test_vectors_are_found_in_each_usual_form(tmp_path, header, separator, end):
    lines = {"the end": [9, 9.5, 9], **VECTORS, ",": [9, 9.5, 9], "3": [9, 9.5, 9]}
    text = "".join(separator.join(map(str, [w, *own])) + end for w, own in lines.items())
    own = vectors(tmp_path, header + text)
    expected = [VECTORS["the"], VECTORS["ferry"], VECTORS["Oslo"], [0, 0, 0]]
    assert (own.series.values.tolist(), own.lacking) == (expected, ["quay"])
    cased = vectors(tmp_path, header + text, lowercase=False)
    assert cased.series.values[1].tolist() == VECTORS["Ferry"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("der 1.5 2\ndie 3 4\nOslo 1 1\n", "3 of 4 words not found"),
        ("the 1.5 2\n" + "a 1 2\n" * 9 + "ferry 3", "line 11: expected 'ferry' and 2 numbers"),
        ("3 2\nthe \0\1\2", "does not hold word vectors"),
        ("", "does not hold word vectors"),
    ],
)
def test_vectors_that_would_mislead_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        vectors(tmp_path, text)
