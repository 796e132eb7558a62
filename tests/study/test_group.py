"""Simulated groups, through the library."""

import shutil
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from fake_group import TR, group_rows, write_group, write_words
from fakes import lagged, smooth
from lexicortex import Study
from lexicortex.errors import InputError
from lexicortex.evaluation.listeners import read_listeners
from lexicortex.models import delayed_ridge
from lexicortex.storage.tsv import read_tsv

FAST = {"statistics": {"permutations": 0}}
RAW = {"clean": {"detrend": False}}


@pytest.mark.parametrize(
    ("protocol", "stories"),
    [("heldout_time", "a"), ("heldout_story", "ab"), ("story_folds", "abc")],
)
def test_a_shared_response_that_is_unrelated_passes_at_the_rate_that_a_t_test_does_not(
    tmp_path, protocol, stories
):
    config = write_group(tmp_path, 0, 8, stories, n_parcels=2000, shared=1, cut=8)
    config |= FAST | {"protocols": protocol}
    rows, study = group_rows(tmp_path, config).drop("all"), Study(config, tmp_path)
    r = [study.voxel_scores(subject, "own") for subject in study.settings.dataset.subjects]
    np.testing.assert_allclose(rows.value, np.mean(r, axis=0), atol=1e-6)
    assert 0.03 <= (rows.p < 0.05).mean() <= 0.07
    assert (ttest_1samp(r, 0).pvalue < 0.05).mean() > 0.2


def test_a_planted_effect_is_found_and_covered_and_isc_is_the_plain_one(tmp_path):
    config = write_group(tmp_path, 1, 10, "ab", n_parcels=300, effect=0.8, shared=0.5) | FAST
    config["dataset"] |= RAW
    rows = group_rows(tmp_path, config).drop("all")
    truth = rows.value.mean()
    assert (rows.q < 0.05).mean() > 0.99 and truth == pytest.approx(0.8 / 1.89**0.5, abs=0.06)
    assert ((rows.low <= truth) & (truth <= rows.high)).mean() >= 0.92

    runs = np.array([np.load(tmp_path / f"s{n}-b.npy") for n in range(1, 11)])
    z = (runs - runs.mean(1, keepdims=True)) / runs.std(1, keepdims=True)
    others = z.sum(0) - z
    plain = ((z * others).mean(1) / others.std(1)).mean(0)
    np.testing.assert_allclose(group_rows(tmp_path, config, "isc").value[1:], plain, atol=1e-3)
    ceiling = group_rows(tmp_path, config, "ceiling").value["all"]
    assert ceiling == pytest.approx((0.89 / 1.89) ** 0.5, abs=0.02)
    assert group_rows(tmp_path, config, "r_norm").value["all"] == pytest.approx(truth / ceiling)


def test_subjects_who_differ_widen_the_interval_that_the_stimulus_alone_would_give(tmp_path):
    design = {"n_subjects": 8, "n_parcels": 60, "effect": 0.8, "shared": 0}
    widths = []
    for spread in (0, 0.5):
        config = write_group(folder := tmp_path / str(spread), 2, spread=spread, **design) | FAST
        row = group_rows(folder, config).loc["all"]
        widths.append(row.high - row.low)
    study = Study(config, folder)
    r = [study.voxel_scores(f"s{n}", "own").mean() for n in range(1, 9)]
    plain = np.ptp(ttest_1samp(r, 0).confidence_interval())
    assert widths[1] > 3 * widths[0] and plain * 0.98 < widths[1] < 1.15 * plain


@pytest.fixture
def aligned(tmp_path, tiny_model):
    """Four subjects whose files lie as the words do. Word rate drives them."""
    config, rng = write_group(tmp_path, n_subjects=4, n_trs=120), np.random.default_rng(5)
    signal = lagged(write_words(tmp_path / "tale.csv", rng, 120), [2])
    for n in range(1, 5):
        np.save(tmp_path / f"s{n}-tale.npy", signal + smooth(rng, 120, 6))
    config["dataset"] |= {"runs": None, "start": 0}
    models = {"models": str(tiny_model), "representations": "ie", "in_context": {"deep": {}}}
    return config | FAST | models | {"controls": ["word_rate", "random"]}


def test_onsets_that_differ_give_the_scores_of_aligned_runs_however_they_are_given(
    tmp_path, aligned
):
    expected, leads = (
        Study(aligned, tmp_path).run("group_scores"),
        {"s1": 0, "s2": 3, "s3": 7, "s4": 1},
    )
    (tmp_path / "events").mkdir()
    for subject, lead in leads.items():
        run = np.pad(np.load(tmp_path / f"{subject}-tale.npy"), ((lead, lead % 2), (0, 0)), "wrap")
        np.save(tmp_path / f"late-{subject}.npy", run)
        rows = ["onset\tduration\ttrial_type\tstim_file", "0\t2\tcue\tbeep.wav"]
        rows += [f"{lead * TR}\t240\tstory\tstimuli/tale_audio.wav"]
        (tmp_path / f"events/{subject}.tsv").write_text("\n".join(rows))
    trims = {subject: {"trim": [lead, lead % 2]} for subject, lead in leads.items()}
    table = [(s.upper(), lead * TR, lead, lead % 2) for s, lead in leads.items()]
    pd.DataFrame(table, columns=["Participant", "onset", "trim_start", "trim_end"]).to_csv(
        tmp_path / "runs.csv", sep=";"
    )
    for name, given in {
        "subjects": {
            "by_subject": {s: own | {"start": -TR * leads[s]} for s, own in trims.items()}
        },
        "table": {"runs": "runs.csv"},
        "events": {"events": "events/{subject}.tsv", "by_subject": trims},
    }.items():
        dataset = aligned["dataset"] | {"responses": "late-{subject}.npy", "start": None} | given
        study = Study(aligned | {"name": name, "dataset": dataset}, tmp_path).run("group_scores")
        pd.testing.assert_frame_equal(study.scores(), expected.scores(), atol=1e-5)
        pd.testing.assert_frame_equal(study.group(), expected.group(), atol=1e-4)


def test_a_subject_who_starts_sooner_hears_the_first_words_and_refits_nobody(tmp_path, aligned):
    alone = aligned | {"name": "alone", "dataset": aligned["dataset"] | {"subjects": "s4"}}
    expected = Study(alone, tmp_path).run("scores").voxel_scores("s4", "tiny", "ie")
    aligned["dataset"] |= {"subjects": ["s1", "s2"], "trim": [5, 0]}
    Study(aligned, tmp_path).run("scores")
    aligned["dataset"] |= {"subjects": ["s1", "s2", "s4"], "by_subject": {"s4": {"trim": [0, 0]}}}
    with chdir(tmp_path):
        due = (study := Study(aligned)).plan().due("scores")
    assert {job.listener for job in due} == {"s4", None}
    assert "extract_features" not in {job.rule for job in due}
    np.testing.assert_allclose(
        study.run("scores").voxel_scores("s4", "tiny", "ie"), expected, atol=1e-5
    )


def test_subjects_share_a_decomposition_and_get_what_they_would_alone(
    tmp_path, aligned, monkeypatch
):
    config = aligned | {"models": [], "in_context": {}, "controls": [], "protocols": "heldout_time"}
    config["contrasts"] = {"adds": [["own", "word_rate"], "own"], "rate": ["word_rate", "own"]}
    calls, decompose = [], delayed_ridge.decompose_inputs
    monkeypatch.setattr(
        delayed_ridge, "decompose_inputs", lambda *a, **k: calls.append(1) or decompose(*a, **k)
    )
    study = Study(config, tmp_path).run("group_scores")
    assert len(calls) == 2 * 3
    one = config | {"name": "one", "dataset": config["dataset"] | {"subjects": "s3"}}
    scores = study.scores().query("subject == 's3'").reset_index(drop=True)
    pd.testing.assert_frame_equal(Study(one, tmp_path).run("scores").scores(), scores)

    r = {name: study.voxel_scores("s3", name) for name in ("own", "word_rate", "own+word_rate")}
    tests = study.tests().query("subject == 's3'").set_index("contrast")
    assert tests.value["adds"] == pytest.approx((r["own+word_rate"] - r["own"]).mean(), abs=1e-6)
    assert tests.low["adds"] > 0.3
    regions = read_tsv(study.results / "region_contrasts.tsv", ["subject"])
    np.testing.assert_allclose(
        regions.query("subject == 's3' and contrast == 'rate'").value,
        r["word_rate"] - r["own"],
        atol=1e-6,
    )
    group = study.group().query("model == 'adds'").set_index("region")
    assert len(group) == 7 and group.q["all"] < 0.01
    with pytest.raises(InputError, match="Did you mean 'word_rate'"):
        Study(config | {"contrasts": {"x": ["own", "wordrate"]}}, tmp_path)


def test_odd_subjects_are_flagged_or_counted_and_none_is_dropped(tmp_path, capsys):
    config = write_group(tmp_path, 3, 14, "abc", effect=0.5) | FAST | {"protocols": "story_folds"}
    rng, dataset = np.random.default_rng(0), config["dataset"]
    for subject, story in (path.stem.split("-") for path in tmp_path.glob("s*-*.npy")):
        steps = np.where((subject, story) == ("s5", "a"), 0.3, 0.02) * rng.normal(size=(240, 6))
        np.savetxt(tmp_path / f"rp_{subject}_{story}.txt", steps.cumsum(0) / [1, 1, 1, 50, 50, 50])
    dataset |= {
        "confounds": "rp_{subject}_{story}.txt",
        "clean": {"confounds": []},
        "exclude": "s14",
    }
    np.save(tmp_path / "s2-b.npy", np.roll(np.load(tmp_path / "s2-b.npy"), 3, axis=0))
    np.save(tmp_path / "s3-c.npy", smooth(rng, 240, 6))
    np.save(tmp_path / "s4-a.npy", np.load(tmp_path / "s4-a.npy") * [1, 0, 1, 1, 1, 1])
    (tmp_path / "s6-b.npy").unlink()
    study = Study(config, tmp_path).run()

    runs = read_listeners(study.results / "listeners.tsv").set_index(["subject", "story"])
    assert len(runs) == 38 and runs.lag["s2", "b"] == pytest.approx(6, abs=0.3)
    assert {*runs[runs["flags"] != ""].index} == {("s2", "b"), ("s3", "c"), ("s5", "a")}
    assert runs.motion["s5", "a"] == pytest.approx(6 * 0.3 * (2 / np.pi) ** 0.5, rel=0.1)
    assert "s2's responses to b come 6.0 s later" in capsys.readouterr().err
    rows = group_rows(tmp_path, config)
    assert rows.n_subjects.tolist() == [13, 13, 12, 13, 13, 13, 13] and rows.q.max() < 0.01
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert page.index("In 13 subjects, on each story in turn") < page.index("Each subject</dt>")
    assert (
        "s5 moved by" in page and "Left out by the config: s14" in page and "With only" not in page
    )


@pytest.mark.parametrize(
    ("n_subjects", "words"), [(2, "needs at least 3 subjects"), (4, "With only 4 subjects")]
)
def test_the_report_says_what_few_subjects_cannot_show(tmp_path, n_subjects, words):
    config = write_group(tmp_path, 0, n_subjects, n_trs=120, effect=1) | FAST
    study = Study(config, tmp_path).run()
    assert words in (study.results / "report.html").read_text(encoding="utf-8")
    assert study.group().p.notna().any() == (n_subjects > 2)


def test_parcels_meet_by_name_and_columns_that_cannot_meet_get_no_isc(tmp_path):
    config = write_group(tmp_path, 0, 4, n_trs=120) | FAST
    expected, dataset = group_rows(tmp_path, config, "isc"), config["dataset"]
    for n in range(1, 5):
        table = pd.DataFrame(
            run := np.load(tmp_path / f"s{n}-tale.npy"), columns=dataset["target_names"]
        )
        table.sample(frac=1, axis=1, random_state=n).to_csv(tmp_path / f"s{n}.csv", index=False)
        np.save(tmp_path / f"cut-s{n}.npy", run[:, : n + 1])
    dataset |= {
        "responses": "{subject}.csv",
        "target_names": None,
        "subjects": ["s1", "s2", "s3", "s4"],
    }
    np.testing.assert_allclose(
        group_rows(tmp_path, config, "isc").value[expected.index], expected.value, atol=1e-3
    )
    shutil.rmtree(tmp_path / "results")
    dataset["responses"] = "cut-{subject}.npy"
    assert group_rows(tmp_path, config, "isc").empty


def test_a_parcel_called_all_stays_apart_from_the_overall_mean(tmp_path):
    config = write_group(tmp_path, 0, 3, n_trs=120) | FAST
    config["dataset"]["target_names"] = ["all", *"bcdef"]
    rows = group_rows(tmp_path, config)
    assert rows.index.tolist() == ["all", "all (region)", *"bcdef"]
    assert rows.value["all"] == pytest.approx(rows.value[1:].mean(), abs=1e-6)


def test_a_group_with_no_held_out_protocol_gets_means_and_no_test(tmp_path, aligned):
    config = aligned | {"protocols": "repeat_split"}
    for path in tmp_path.glob("s*-tale.npy"):
        np.save(path, np.load(path) + smooth(np.random.default_rng(0), 4, 120, 6))
    study = Study(config, tmp_path).run()
    r = study.group().query("metric == 'r' and direction == 'encoding' and voxels == 'all'")
    assert len(r) and (r.n_subjects == 4).all() and study.group().p.isna().all()


def test_a_named_contrast_is_tested_once(tmp_path):
    config = write_group(tmp_path) | {"controls": ["word_rate", "random"]}
    study = Study(config | {"contrasts": {"mine": ["own", "word_rate"]}}, tmp_path)
    assert [own.name for own in study.settings.group_contrasts] == ["mine", "own - random"]
