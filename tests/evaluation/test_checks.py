import numpy as np
import pytest

from lexicortex.datasets.run import Run
from lexicortex.datasets.scan import Scan
from lexicortex.errors import InputError
from lexicortex.evaluation.checks import check_data
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.settings.study import Demands
from lexicortex.stimulus import Timing
from lexicortex.stimulus.word_file import WordFile


@pytest.fixture
def check(tmp_path, words):
    words[words.offset < 200].to_csv(tmp_path / "words.csv")

    def run(*shapes, tr=2, protocol="heldout_time", validation=0):
        files = {f"s{i}": str(tmp_path / f"{i}.npy") for i in range(len(shapes))}
        for file, shape in zip(files.values(), shapes, strict=True):
            np.lib.format.open_memmap(file, "w+", "f4", shape)
        stories = dict.fromkeys(files, WordFile(tmp_path / "words.csv"))
        protocols = [PROTOCOLS[protocol](test_story="s0", validation=validation)]
        return check_data(
            scans={"A": {story: Scan([[file]], tr) for story, file in files.items()}},
            demands={"A": Demands(list(files), protocols, decoder_delays=4)},
            runs={"A": {story: Run("A", story, Timing(tr, 10)) for story in files}},
            stories=list(files),
            words=stories,
        )

    return run


def test_counts_the_words_around_the_scan(check, words):
    (row,) = check((3, 92, 7)).itertuples()
    midpoints = words[words.offset < 200].eval("(onset + offset) / 2")
    assert (row.repeats, row.trs, row.voxels) == (3, 92, 7)
    counts = np.histogram(midpoints, [0, 10, 194, 200])[0].tolist()
    assert [row.words_before, row.words, row.words_after] == counts


@pytest.mark.parametrize(
    ("shapes", "settings", "message"),
    [
        ([(2000, 95)], {}, "looks transposed. Save it with TRs before voxels"),
        ([(95, 7)], {"tr": 1}, "after the scan. Check dataset.tr"),
        ([(95, 7), (95, 8)], {}, "differ in voxels"),
        ([(95, 7)], {"protocol": "repeat_split"}, "release 2.1.0"),
        ([(201, 95, 1)], {}, "201 repeats, and the limit is 200"),
        ([(40_000, 8001)] * 2, {"tr": 0.005, "protocol": "heldout_story"}, "train on 32,000 TRs"),
        ([(95, 7)], {"validation": 0.01}, "too few to validate on 1%"),
    ],
)
def test_names_a_mismatch(check, shapes, settings, message):
    with pytest.raises(InputError, match=message):
        check(*shapes, **settings)
