import re
from contextlib import chdir

import pandas as pd

from fake_group import write_group
from lexicortex import Study
from running import snakemake


def test_small_jobs_share_a_process_and_a_new_subject_refits_nobody(tmp_path):
    config = write_group(tmp_path, 0, 9, n_trs=120, effect=0.5)
    config["dataset"]["exclude"] = "s2"

    def run(*options):
        output = snakemake(tmp_path, config, "group_scores", *options)
        fits = tmp_path.glob("results/group/fits/ridge/*/own/own/*.h5")
        return output, {path.parts[-4]: path.stat().st_mtime_ns for path in fits}

    output, before = run()
    assert re.search(r"\nbatch +8\n", output) and "\nfit " not in output
    with chdir(tmp_path):
        assert not Study(config).plan().due("group_scores")
    config["dataset"]["exclude"] = []
    after = run()[1]
    assert after.items() - before.items() == {("s2", after["s2"])}
    assert "Nothing to be done" in run()[0]
    expected = Study(config | {"name": "library"}, tmp_path).run("group_scores").group()
    pd.testing.assert_frame_equal(Study(config, tmp_path).group(), expected, atol=1e-6)
