import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicortex import Study
from lexicortex.arrays.resampling import rows_from
from lexicortex.datasets.motion import mean_displacement
from lexicortex.datasets.onsets import RunTable, event_onset
from lexicortex.datasets.run import Cut
from lexicortex.datasets.scans import open_scan
from lexicortex.datasets.sources import Sources
from lexicortex.errors import InputError


def wave(seconds):
    return np.column_stack([np.sin(seconds / 3), np.cos(seconds / 5)])


def sources(**dataset):
    usual = {"subjects": "all", "stories": "tale", "tr": 2, "words": "tale.csv"}
    return Sources(Study({"name": "s", "models": [], "dataset": usual | dataset}).settings)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tale.csv").write_text("word,onset,offset\nhello,1,2\n")


@given(st.floats(0, 30))
def test_rows_between_rows_follow_a_slow_wave(first):
    found = rows_from(wave(2.0 * np.arange(80)), first + 3, 40)
    np.testing.assert_allclose(found, wave(2 * (np.arange(40) + first + 3)), atol=0.02)


def test_repeats_with_their_own_onsets_are_cut_to_the_stretch_that_all_cover(tmp_path):
    starts = {1: -20, 2: -6, 3: -11.3}
    for repeat, start in starts.items():
        np.save(f"sub-01_{repeat}.npy", wave(np.arange(start, 200, 2.0)))
    table = {"subject": 1, "run": [*starts], "start": starts.values()}
    pd.DataFrame(table).to_csv("runs.tsv", sep="\t")
    found = sources(responses="{subject}_{repeat}.npy", runs="runs.tsv", clean={"detrend": False})
    assert found.runs("sub-01")[0].timing.start == -6
    with open_scan(found.scans["sub-01"]["tale"]) as repeats:
        runs = repeats.read(slice(None))
    expected = wave(-6 + 2.0 * np.arange(runs.shape[1]))
    np.testing.assert_allclose(runs[:2], [expected] * 2, atol=1e-12)
    np.testing.assert_allclose(runs[2, 2:-2], expected[2:-2], atol=0.02)


def test_everyone_in_an_fmriprep_folder_gets_the_events_that_bids_applies(tmp_path):
    for subject, task in [("2", "tale"), ("10", "tale"), ("10", "yarn"), ("3", "rest")]:
        (func := tmp_path / f"deriv/sub-{subject}/func").mkdir(parents=True, exist_ok=True)
        (func / f"sub-{subject}_task-{task}_run-1_space-fsLR_bold.dtseries.nii").touch()
    (func := tmp_path / "raw/sub-10/func").mkdir(parents=True)
    for path, onset in {
        tmp_path / "raw/task-tale_events.tsv": 4.5,
        func / "sub-10_task-tale_run-1_events.tsv": 9,
        func / "sub-10_task-yarn_events.tsv": 3,
    }.items():
        path.write_text(f"onset\tduration\n{onset}\t400\n")
    (tmp_path / "yarn.csv").touch()
    settings = {"stories": ["tale", "yarn"], "words": "{story}.csv", "clean": {"confounds": []}}
    found = sources(fmriprep={"folder": "deriv", "format": "cifti"}, events="raw", **settings)
    starts = {s: {run.story: run.timing.start for run in found.runs(s)} for s in found.scans}
    assert list(starts.items()) == [("2", {"tale": -4.5}), ("10", {"tale": -9, "yarn": -3})]


def test_an_event_is_chosen_only_where_one_is_meant(tmp_path):
    rows = ["onset\ttrial_type\tstim_file", "3\tmusic\ttale.wav", "21\tstory\ttale.wav"]
    (path := tmp_path / "events.tsv").write_text("\n".join(rows))
    assert (event_onset(path, "tale", None), event_onset(path, "tale", "Story")) == (3, 21)
    with pytest.raises(InputError, match=r"2 events.*dataset\.events\.trial_type"):
        event_onset(path, "yarn", None)


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        ("subject,start\na,0\nbb,2", {}, "no row for b, tale.*Did you mean 'bb'"),
        ("subject,start\na,0\nb,\n", {}, "line 3: the start is ''"),
        ("subject,start\na,0\nb,1\nA,2", {}, "lines 2 and 4"),
        ("subject,start,onset\na,0,0", {}, "both start and onset"),
        ("subject,trim_start\na,0\nb,1", {}, "no column start or onset"),
        ("subject,start,trim_end\na,0,1.5\nb,0,0", {}, "Expected volumes"),
        ("", {"runs": None}, "needs dataset.start"),
        ("", {"runs": None, "by_subject": {"a": {"start": 1}}}, "needs dataset.start"),
        ("", {"events": "e.tsv", "start": -6}, "Remove every start"),
        ("", {"exclude": "c"}, "no subject 'c'"),
        ("", {"responses": "x/{subject}.npy"}, "nobody's scan"),
        (
            "",
            {"by_subject": {"a": {"start": 1}}, "by_story": {"tale": {"start": 2}}},
            "dataset.runs",
        ),
    ],
)
def test_an_onset_is_never_guessed(tmp_path, table, changes, message):
    for name, text in {"a.npy": "", "b.npy": "", "runs.csv": table}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        sources(**{"responses": "{subject}.npy", "runs": "runs.csv"} | changes)


def test_motion_is_alike_in_each_programs_order_and_units(tmp_path):
    steps = np.random.default_rng(0).normal(size=(200, 6)) * ([0.05] * 3 + [0.001] * 3)
    moved, turned = np.hsplit(steps.cumsum(axis=0), 2)
    expected = (np.abs(steps[1:]) * ([1] * 3 + [50] * 3)).sum(axis=1).mean()
    for parts in ([moved, turned], [turned, moved], [np.degrees(turned), moved]):
        np.savetxt(tmp_path / "motion.txt", np.hstack(parts))
        assert mean_displacement(tmp_path / "motion.txt") == pytest.approx(expected, rel=0.08)
    (tmp_path / "motion.tsv").write_text("csf\tframewise_displacement\n1.5\tn/a\n2\t0.25\n3\t0.75")
    assert mean_displacement(tmp_path / "motion.tsv") == 0.5


def test_a_trim_is_never_passed_over_for_its_heading(tmp_path):
    (path := tmp_path / "runs.csv").write_text("Subject ID,Onset (s),Trim Start,trim-end\n1,4,2,3")
    assert RunTable(path).cut("1", "a", "1", Cut(0, [0, 0]), needs_start=True) == (-4, [2, 3])
    path.write_text("subject,onset,trim\n1,4,2")
    with pytest.raises(InputError, match="Call it trim_start or trim_end"):
        RunTable(path)
