from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore

from fakes import fit_prepared, lagged, prepared
from lexicortex.arrays import Rows
from lexicortex.errors import InputError
from lexicortex.hardware.tensors import best_device
from lexicortex.models.bilstm import BiLSTM, weights
from lexicortex.models.bilstm.network import Network
from lexicortex.models.bilstm.windows import batches, sliding_windows
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.protocols.heldout_story import HeldOutStory
from lexicortex.settings.fitting import Recurrent, Ridge
from plain_bilstm import PlainBiLSTM, in_plain_layout, predict_plain, train_plain

SMALL = {"hidden_size": 6, "layers": 2, "head_size": 5, "dropout": 0.0}
# Inputs narrower and wider than the story is long take different routes.
SHAPES = pytest.mark.parametrize(("n_inputs", "n_targets"), [(23, 400), (310, 7), (1, 1)])


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(weights, "WEIGHTS_PER_BLOCK", 900)


def noise(n_inputs, n_targets, n_trs=140):
    rng = np.random.default_rng(1)
    return (rng.standard_normal((n_trs, n), dtype=np.float32) for n in (n_inputs, n_targets))


def one_story(n_trs=140, n_training=101):
    rows = np.arange(n_trs)
    return Rows(rows, 0 * rows), [(rows[:n_training], rows[n_training:])]


def twins(n_inputs, n_targets, shaken=False):
    rng = np.random.default_rng(0)
    network = Network(n_inputs, n_targets, **SMALL, rng=rng, device=best_device())
    for weight in network.weights if shaken else []:  # so that no bias is zero
        weight.detach().add_(weight.new_tensor(rng.normal(0, 0.1, weight.shape)))
    plain = PlainBiLSTM(n_inputs, n_targets, **SMALL)
    plain.load_state_dict(in_plain_layout(network, network.weights))
    return network, plain


@SHAPES
def test_loss_and_gradients_equal_those_of_plain_torch(small_blocks, n_inputs, n_targets):
    network, plain = twins(n_inputs, n_targets, shaken=True)
    X, Y = noise(n_inputs, n_targets)
    batch = [np.arange(130, 137)[None], np.add.outer([40, 0, 8, 11, 90], np.arange(32))]
    power = torch.tensor((Y**2).sum(axis=1), device=network.device)
    loss = network.loss(network.entry.load(X), network.exit.load(Y), power, batch)
    loss.backward()

    errors = [(plain(torch.tensor(X[w])) - torch.tensor(Y[w])).flatten() for w in batch]
    expected = torch.cat(errors).square().mean()
    expected.backward()
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    gradients = in_plain_layout(network, network.gradients())
    for name, weight in plain.named_parameters():
        tolerance = 1e-5 * weight.grad.abs().max().item()
        torch.testing.assert_close(gradients[name], weight.grad, rtol=0, atol=tolerance)


@SHAPES
def test_a_whole_fit_equals_one_in_plain_torch(small_blocks, n_inputs, n_targets):
    X, Y = noise(n_inputs, n_targets)
    _, plain = twins(n_inputs, n_targets)
    losses = train_plain(plain, X, Y, 101, epochs=12, weight_decay=3)
    rows, folds = one_story()
    ours = BiLSTM(**SMALL, epochs=12, weight_decay=3).fit(X, Y, rows, folds)
    learned = ours.learned()
    np.testing.assert_allclose(learned["training_loss"], losses[:, 0], rtol=1e-5)
    np.testing.assert_allclose(learned["validation_loss"], losses[:, 1], rtol=1e-5)
    assert learned["epoch_kept"] == losses[:, 1].argmin() + 1
    np.testing.assert_allclose(ours.predict(X, rows), predict_plain(plain, X), atol=1e-4)


def test_weights_start_xavier_uniform():
    ours = twins(900, 700)[1].state_dict()
    for name, expected in PlainBiLSTM(900, 700, **SMALL).state_dict().items():
        torch.testing.assert_close(ours[name].abs().max(), expected.abs().max(), rtol=0.15, atol=0)


def test_stops_after_its_patience_and_keeps_the_epoch_asked_for():
    (X, Y), (rows, folds) = noise(40, 9), one_story()
    settings = {"hidden_size": 16, "learning_rate": 0.03, "patience": 6}
    best, last = (BiLSTM(**settings, keep=k).fit(X, Y, rows, folds) for k in ("best", "last"))
    assert best.learned()["epoch_kept"] + 6 == last.learned()["epoch_kept"] < 30
    best_error, last_error = (
        ((fit.predict(X, rows) - Y) ** 2).mean(axis=1) for fit in (best, last)
    )
    assert last_error[:101].mean() < best_error[:101].mean()
    assert last_error[101:].mean() > best_error[101:].mean()


def test_a_seed_fixes_the_fit_and_dropout_is_off_in_predictions():
    (X, Y), (rows, folds) = noise(8, 3), one_story()
    settings = SMALL | {"dropout": 0.3, "epochs": 3, "batch_size": 4}
    state = torch.get_rng_state()
    first, again, other = (BiLSTM(**settings, seed=s).fit(X, Y, rows, folds) for s in (0, 0, 1))
    np.testing.assert_allclose(first.predict(X, rows), again.predict(X, rows), atol=1e-6)
    assert np.abs(first.predict(X, rows) - other.predict(X, rows)).max() > 0.01
    assert torch.equal(state, torch.get_rng_state())


def test_nan_and_divergence_are_errors():
    (X, Y), (rows, folds) = noise(8, 3), one_story()
    with pytest.raises(InputError, match=r"Lower bilstm\.learning_rate"):
        BiLSTM(**SMALL, learning_rate=1e30).fit(X, Y, rows, folds)
    X[5, 6] = np.nan
    with pytest.raises(ValueError, match="Column 6"):
        BiLSTM(**SMALL).fit(X, Y, rows, folds)


def test_the_config_and_the_library_have_the_same_defaults():
    config = Recurrent().model_dump(exclude={"seeds", "validation", "preset"})
    assert (config.pop("start"), BiLSTM().start) == ("random", None)
    assert config.items() <= asdict(BiLSTM()).items()


@given(data=st.data(), length=st.integers(1, 40), size=st.integers(1, 9))
def test_windows_cover_every_row_and_cross_no_gap_or_story(data, length, size):
    runs = np.repeat([0, 1, 2], data.draw(st.tuples(*[st.integers(4, 90)] * 3)))
    gaps = data.draw(st.lists(st.integers(0, len(runs) - 1), max_size=5))
    index = np.delete(np.arange(len(runs)), gaps)
    windows = sliding_windows(Rows(index, runs), length, data.draw(st.integers(1, length)))
    assert set(np.concatenate(windows)) == set(range(len(index)))
    for rows in (index[window] for window in windows):
        assert len(rows) == rows[-1] - rows[0] + 1 <= length
        assert runs[rows[0]] == runs[rows[-1]]
    dealt = [
        w for batch in batches(windows, size, np.random.default_rng(0)) for g in batch for w in g
    ]
    assert sorted(map(tuple, dealt)) == sorted(map(tuple, windows))


def test_beats_ridge_on_a_planted_nonlinear_signal_and_finds_nothing_in_noise(tmp_path):
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((3, 30))
    features, unrelated = ({s: rng.standard_normal((600, 4)) for s in "abcd"} for _ in range(2))
    brain = {}
    for story, X in features.items():
        early, late = lagged(X, [3]), lagged(X, [1])
        sources = np.column_stack([early[:, 0] * late[:, 1], np.abs(late[:, 2]), late[:, 3]])
        brain[story] = zscore(zscore(sources) @ mixing) + rng.standard_normal((600, 30))
    prepared(tmp_path, brain)

    def score(features, mapping, validation):
        protocol = HeldOutStory(test_story="d", validation=validation)
        return fit_prepared(tmp_path, [features], mapping, protocol).splits[0]["r"].mean()

    network = BiLSTM(hidden_size=32, head_size=32, learning_rate=0.01, epochs=60)
    ridge = score(features, DelayedRidge(Ridge().delays, Ridge().alphas), 0)
    planted, null = score(features, network, 0.2), score(unrelated, network, 0.2)
    print(f"ridge {ridge:.3f}, BiLSTM {planted:.3f}, BiLSTM on unrelated features {null:.3f}")
    assert planted > ridge + 0.1 > 0.4
    assert abs(null) < 0.03
    started = replace(network, start=DelayedRidge(), epochs=30)
    assert score(features, started, 0.2) > ridge + 0.1
    assert abs(score(unrelated, started, 0.2)) < 0.03


def test_from_ridge_it_begins_with_ridges_prediction():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 6), np.float32)
    Y = np.roll(X[:, :3], 2, axis=0) + rng.standard_normal((200, 3), np.float32)
    idle = BiLSTM(hidden_size=4, epochs=1, learning_rate=1e-9, start=DelayedRidge(), components=2)
    expected = DelayedRidge().fit(X, Y).predict(X)
    np.testing.assert_allclose(idle.fit(X, Y).predict(X), expected, atol=1e-5)


def test_a_preset_gives_way_to_a_key_and_survives_being_saved():
    own = Recurrent(preset="Tuned", dropout=0.5, epochs=None)
    assert (own.start, own.dropout, own.epochs) == ("ridge", 0.5, 40)
    assert Recurrent(**own.model_dump()) == own


def test_in_a_study_the_tuned_preset_keeps_what_ridge_finds(own):
    changes = {"mappings": ["ridge", "bilstm"], "controls": "word_rate"}
    study = own.study(bilstm={"preset": "tuned", "hidden_size": 4, "epochs": 2}, **changes)
    r = (
        study.run("scores")
        .scores()
        .query("metric == 'r'")
        .set_index(["mapping", "direction"])
        .value
    )
    assert r["ridge"].min() > 0.5
    assert r["bilstm"].to_dict() == pytest.approx(r["ridge"].to_dict(), abs=0.01)
