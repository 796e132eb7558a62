import numpy as np
import pytest
from himalaya.kernel_ridge import KernelRidgeCV
from scipy.stats import pearsonr, zscore
from sklearn.metrics import r2_score

from fakes import fit_prepared, labelled, lagged, prepared, shows_weights
from lexicortex.evaluation.fits import LABELS, Fit
from lexicortex.evaluation.scores import mean_scores, read_scores
from lexicortex.models.bilstm import BiLSTM
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.protocols.registry import PROTOCOLS

ALPHAS = np.logspace(1, 5, 5)
DELAYS = [1, 2, 3, 4]


def simulate(stories, repeats=4, n_trs=150):
    """Half of the 40 voxels follow the features by two TRs."""
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((6, 40)) * (np.arange(40) < 20)
    features = {story: rng.standard_normal((n_trs, 6)) for story in stories}
    noise = rng.standard_normal((len(stories), repeats, n_trs, 40))
    brain = {s: lagged(features[s], [2]) @ weights + 3 * noise[i] for i, s in enumerate(stories)}
    return {story: 5 + X * np.arange(1, 7) for story, X in features.items()}, brain


def fitter(folder, features, brain, protocol, delays=DELAYS, mapping="ridge"):
    """A function from a direction and an EV threshold to the arrays of each split."""
    prepared(folder, brain)
    network = BiLSTM(hidden_size=16, head_size=32, learning_rate=0.02, epochs=40)
    own = shows_weights(DelayedRidge(delays, ALPHAS) if mapping == "ridge" else network)
    protocol = PROTOCOLS[protocol](test_story="test", validation=0 if mapping == "ridge" else 0.2)

    def fit(direction="encoding", threshold=None):
        return fit_prepared(
            folder, [features], own, protocol, direction, ev_threshold=threshold
        ).splits

    return fit


def means(splits, **labels):
    return mean_scores([Fit(labelled(**labels), True, splits)], 0.1).set_index(["voxels", "metric"])


@pytest.mark.filterwarnings("ignore:Solving linear kernel ridge")
def test_repeat_split_equals_the_paper_written_out_with_himalaya(tmp_path):
    features, brain = simulate(["test"])
    fit = fitter(tmp_path, features, brain, "repeat_split")
    X = features["test"] - features["test"].mean(axis=0)
    odd, even = (brain["test"][i::2].mean(axis=0) for i in (0, 1))
    odd, even = odd - odd.mean(axis=0), even - even.mean(axis=0)
    half = pearsonr(odd, even).statistic
    high, ceiling = (half > 0) & (half**2 > 0.1), 2 * half / (1 + half)

    def predict(inputs, targets, new):
        model = KernelRidgeCV(ALPHAS, cv=3).fit(lagged(inputs, DELAYS), targets)
        return model.predict(lagged(new, DELAYS))

    encoding, decoding = [], []
    for train, test in [(odd, even), (even, odd)]:
        predicted = predict(X, train, X)
        r, r2 = (
            pearsonr(test, predicted).statistic,
            r2_score(test, predicted, multioutput="raw_values"),
        )
        r_norm = np.clip(r[high] / np.sqrt(ceiling[high]), 0, 1)
        encoding.append([r.mean(), r[high].mean(), r_norm.mean(), (r2 / ceiling)[high].mean()])
        z = zscore(X)
        predicted = predict(train[:, high], z, test[:, high])
        lengths = np.linalg.norm(z[1:], axis=1) * np.linalg.norm(predicted[1:], axis=1)
        decoding.append(
            [r2_score(z, predicted), ((z * predicted).sum(axis=1)[1:] / lengths).mean()]
        )

    ours = means(fit(), protocol="repeat_split").value
    cells = [("all", "r"), ("high_ev", "r"), ("high_ev", "r_norm"), ("high_ev", "r2_norm")]
    np.testing.assert_allclose(ours[cells], np.mean(encoding, axis=0), atol=1e-5)
    ours = means(fit("decoding", 0.1), direction="decoding", voxels="v")
    np.testing.assert_allclose(
        ours.value["v"][["r2", "cosine"]], np.mean(decoding, axis=0), atol=1e-5
    )
    assert ours.n_left_out["v", "cosine"] == 1


@pytest.mark.parametrize("direction", ["encoding", "decoding", "high-EV decoding"])
@pytest.mark.parametrize("protocol", ["heldout_time", "heldout_story"])
@pytest.mark.parametrize("mapping", ["ridge", "bilstm"])
def test_nothing_learned_depends_on_the_test_side(tmp_path, mapping, protocol, direction):
    def learn(folder, features, brain):
        delays = DELAYS if direction == "encoding" else [-delay for delay in DELAYS]
        fit = fitter(folder, features, brain, protocol, delays, mapping)
        splits = fit(direction.split()[-1], 0.1 if direction == "high-EV decoding" else None)
        return splits[len(splits) // 2]

    features, brain = simulate(["a", "b", "test"])
    before = learn(tmp_path / "before", features, brain)
    rng, rows = (
        np.random.default_rng(1),
        slice(50, 100) if protocol == "heldout_time" else slice(None),
    )
    features["test"][rows] = rng.normal(40, 9, features["test"][rows].shape)
    # The same in every repeat, so that every voxel would have a high EV if these rows counted.
    brain["test"][:, rows] = rng.normal(-30, 9, brain["test"][0, rows].shape)
    # A decoder cannot read a voxel that the test story lacks, so it goes without.
    if protocol == "heldout_story" and direction == "encoding":
        brain["test"][0, 0, 1] = np.nan
    after = learn(tmp_path / "after", features, brain)

    assert np.abs(before["r"] - after["r"])[2:].mean() > 0.05
    for name in before.keys() - {"r", "r2", "cosine", "ceiling", "test_ceiling"}:
        # Each run is centred whole, which changes the rounding, and Adam magnifies that.
        rounding = 1e-5 if mapping == "ridge" else 1e-3
        np.testing.assert_allclose(after[name], before[name], atol=rounding, err_msg=name)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_dead_voxels_keep_their_place_and_change_no_other_score(tmp_path, protocol):
    features, brain = simulate(["a", "test"])
    clean = fitter(tmp_path / "clean", features, brain, protocol)
    brain = {story: np.insert(runs, [0, 9, 9], 1e3, axis=2) for story, runs in brain.items()}
    brain["a"][..., 10:12] = brain["test"][..., 10:12] = brain["a"][..., 1:3]
    for runs in brain.values():
        runs[1, 7, 10], runs[2, 0, 11] = np.nan, np.inf
    dead = fitter(tmp_path / "dead", features, brain, protocol)

    ours, expected = dead()[0], clean()[0]
    for name in ("r", "r2", "alphas", "ev", "ceiling"):
        np.testing.assert_allclose(
            ours[name], np.insert(expected[name], [0, 9, 9], np.nan), atol=1e-5
        )
    assert means([ours]).loc["all", "r"][["n", "n_left_out"]].tolist() == [40, 3]
    np.testing.assert_allclose(dead("decoding")[0]["r2"], clean("decoding")[0]["r2"], atol=1e-5)


def test_without_repeats_there_is_no_ceiling(tmp_path):
    fit = fitter(tmp_path, *simulate(["test"], repeats=1), "heldout_time")
    assert list(means(fit()).index) == [
        ("all", "r"),
        ("all", "r2"),
    ]
    assert means(fit("decoding", 0.1), direction="decoding").empty


def test_the_ev_of_the_test_story_reports_but_never_chooses_inputs(tmp_path):
    features, brain = simulate(["a", "test"])
    brain["a"] = brain["a"][0]
    fit = fitter(tmp_path, features, brain, "heldout_story")
    scores = means(fit()).value
    assert scores["high_ev", "r"] > 1.5 * scores["all", "r"] > 0
    assert not {"r", "voxels"} & fit("decoding", 0.1)[0].keys()


def test_no_voxel_above_the_threshold_gives_a_missing_score(tmp_path):
    fit = fitter(tmp_path, *simulate(["test"]), "heldout_time")
    scores = means(fit("decoding", 0.99), direction="decoding")
    assert (scores.value.isna().tolist(), scores.n.tolist()) == ([True] * 3, [0] * 3)


def test_seeds_give_a_mean_and_a_spread():
    labels = labelled()
    fits = [Fit(labels, True, [{"r": np.array([r]), "r2": np.zeros(1)}]) for r in (0.1, 0.2, 0.6)]
    fits.append(Fit(labels | {"mapping": "other"}, True, fits[0].splits))
    scores = mean_scores(fits, 0.1).query("metric == 'r'")[["value", "sd", "n_seeds"]]
    np.testing.assert_allclose(scores, [[0.3, np.sqrt(0.07), 3], [0.1, np.nan, 1]])


def test_scores_saved_without_seed_columns_open(tmp_path):
    header = "\t".join([*LABELS, "metric", "value", "n", "n_left_out", "simulated"])
    row = "01\tgpt2\ths\tridge\tencoding\theldout_time\tall\tr\t0.25\t9\t0\tFalse"
    (tmp_path / "scores.tsv").write_text(f"{header}\n{row}\n")
    (score,) = read_scores(tmp_path / "scores.tsv").itertuples()
    assert (score.subject, score.value, score.n_seeds, score.role) == ("01", 0.25, 1, "model")
