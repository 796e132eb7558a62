import re
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from fakes import lagged
from lexicortex import Study
from lexicortex.arrays import Rows
from lexicortex.cli import main
from lexicortex.errors import InputError
from lexicortex.evaluation.fitting import Task
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.saved import SavedMapping
from lexicortex.models import delayed_ridge
from lexicortex.models.banded_ridge import BandedRidge
from lexicortex.models.bilstm import BiLSTM
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.stimulus import Timing
from running import run

N_TRS, STORIES, PLANTED = 150, ["first", "last"], {"sea": ["ferry", "harbour"], "dusk": ["night"]}
MAPPINGS = {
    "primal": (DelayedRidge(), 6, 40),
    "dual": (DelayedRidge([-1, 0]), 200, 400),
    "kernel": (DelayedRidge(), 300, 400),
    "kernel, few targets": (DelayedRidge(), 300, 5),
    "banded": (BandedRidge([3, 47], n_weightings=5, components=10), 50, 400),
    "shared": (BandedRidge([3, 47], n_weightings=5, shared=8), 50, 40),
    "bilstm": (BiLSTM(hidden_size=4, head_size=4, epochs=2), 6, 9),
    "bilstm from ridge": (
        BiLSTM(hidden_size=4, head_size=4, epochs=2, components=3, start=DelayedRidge()),
        6,
        9,
    ),
}


@pytest.mark.parametrize("name", MAPPINGS)
def test_a_mapping_predicts_the_same_from_its_state_which_is_small(name, monkeypatch):
    monkeypatch.setattr(delayed_ridge, "MAX_DELAYED_VALUES", 10**5)
    (mapping, n_inputs, n_targets), rng = MAPPINGS[name], np.random.default_rng(0)
    X = rng.standard_normal((130, n_inputs), np.float32)
    Y = (
        np.roll(X, 1, axis=0)
        @ rng.standard_normal((n_inputs, n_targets), np.float32)
        / n_inputs**0.5
    )
    train, test = (Rows(own, np.zeros(130, int)) for own in np.split(np.arange(130), [100]))
    state = mapping.fit(X, Y[:100], train).state()
    loaded = type(mapping).from_state(state)
    np.testing.assert_allclose(loaded.predict(X, test), mapping.predict(X, test), atol=1e-5)
    size = sum(own.nbytes for own in state.values())
    assert size < mapping.saved_size(100, n_inputs, n_targets) + 10 * n_targets + 2000
    if not isinstance(mapping, BiLSTM):
        plain = lagged(X, mapping.delays) @ loaded.weights(np.eye(n_targets)[3]).ravel()
        np.testing.assert_allclose(plain[100:], mapping.predict(X, test)[:, 3], atol=1e-5)


@pytest.fixture(scope="module")
def saved(tmp_path_factory, tiny_model, words):
    """A study whose first two parcels follow some words by 4 s; and what its fits predicted."""
    folder, rng = tmp_path_factory.mktemp("saved"), np.random.default_rng(0)
    vocabulary = [*dict.fromkeys([*PLANTED["sea"], "night", *words.word.unique()[:14]])]
    for story in STORIES:
        onsets = np.sort(rng.uniform(0, 2 * N_TRS - 1, 4 * N_TRS))
        table = pd.DataFrame({"word": rng.choice(vocabulary, len(onsets)), "onset": onsets})
        (table := table.assign(offset=onsets + 0.1)).to_csv(folder / f"{story}.csv", index=False)
        counts = np.transpose([table.word.isin(own) for own in PLANTED.values()]) * 1.0
        signal = lagged(Timing(2, 0).resample(table, counts, N_TRS), [2])
        scan = 100 + np.c_[signal, np.zeros(N_TRS)] + 0.2 * rng.standard_normal((N_TRS, 3))
        np.save(folder / story, np.c_[scan, np.zeros(N_TRS)])
    dataset = {"subjects": "s", "stories": STORIES, "tr": 2, "start": 0, "words": "{story}.csv"}
    dataset |= {"responses": "{story}.npy", "target_names": [*PLANTED, "idle", "dead"]}
    config = {
        "name": "saved",
        "dataset": dataset,
        "models": shutil.copytree(tiny_model, folder / "tiny").name,
        "representations": "ie",
        "in_context": {"sweep": {"layers": [0, 2], "context": 16}},
        "baselines": "frequency",
        "controls": "random",
        "banded": {"joint": {"both": ["tiny/ie", "frequency", "timing"]}, "weightings": 7},
        "ridge": {"drift": 60},
        "protocols": ["heldout_time", "heldout_story"],
        "save_models": True,
    }
    (folder / "study.yaml").write_text(repr(config))
    study, predicted, fit = (
        Study(config, folder).run("features", "prepare_responses"),
        {},
        Task._fit,
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for job in study.plan().rules()["fit"]:

            def noting(*arguments, path=job.outputs[1]):
                predicted.setdefault(path, []).append((own := fit(*arguments))[0].copy())
                return own

            patch.setattr(Task, "_fit", noting)
            job.execute()
    return study.run("name_targets"), predicted


def in_units_of_the_fit(mapping, values):
    mean, spread, _ = mapping.scaling("targets")
    return np.nan_to_num((values - mean) / np.where(spread > 0, spread, np.nan))


def test_every_encoder_predicts_its_test_side_again_in_a_new_process(saved, tmp_path):
    study, predicted = saved
    paths = [path for path in predicted if path.name.startswith("encoding")]
    script = f"""
import numpy as np
from lexicortex.prediction.encoder import Encoder
for number, path in enumerate({[*map(str, paths)]}):
    encoder = Encoder(path)
    predicted = encoder.test_side(len(encoder.mappings) // 2, words="last.csv")
    np.save(f"{tmp_path}/{{number}}", predicted)
"""
    run([sys.executable, "-c", script], study.folder)
    assert len(paths) == 10
    for number, path in enumerate(paths):
        mappings = SavedMapping.all_in(study.folder / path)
        own = mappings[len(mappings) // 2]
        fitted = predicted[path][own.split + len(mappings) * (own.facts.get("layer") == 2)]
        again = np.load(tmp_path / f"{number}.npy")
        assert np.isnan(again[:, 3]).all()
        np.testing.assert_allclose(in_units_of_the_fit(own, again), fitted, atol=1e-5)


def test_a_decoder_is_saved_too_and_no_file_holds_an_object(saved):
    study, predicted = saved
    path = Path("results/saved/mappings/ridge/s/tiny/ie/decoding-heldout_story-all.h5")
    own = SavedMapping(study.folder / path)
    again = own.predict(Responses(study.results / "responses/s.h5").series("last")[:, :])
    np.testing.assert_allclose(in_units_of_the_fit(own, again), predicted[path][0], atol=1e-5)
    with h5py.File(own.path) as file:
        assert (file.attrs["format"], file.attrs["format_version"]) == ("lexicortex.mapping", 1)
        assert (
            file.visititems(lambda _, item: getattr(item, "dtype", np.dtype(int)).hasobject or None)
            is None
        )


@pytest.mark.parametrize("target", PLANTED)
def test_a_planted_parcel_gives_its_words_and_its_delay(saved, target):
    study, _ = saved
    for kind in ("sweep", "ie"):
        encoder = study.encoder("s", "tiny", kind)
        phrases = encoder.phrases(target, study.stories()).phrase.str.split()
        holds = [bool({*own} & {*PLANTED[target]}) for own in phrases]
        assert all(holds[:10])
        assert encoder.response(target).idxmax() == 4
    # States in context also carry a word's position, which blurs the weakest phrases.
    assert not any(holds[-10:])


def test_a_short_text_gives_its_response_and_a_wrong_question_its_reason(saved):
    encoder = (study := saved[0]).encoder(representation="sweep")
    sea, dusk = (
        encoder.predict(text) for text in ("The ferry, the harbour.", "The night, the night.")
    )
    assert sea[2, 0] - dusk[2, 0] > 1 < dusk[2, 1] - sea[2, 1]
    assert sea[-1, :3] == pytest.approx(0, abs=0.05)
    for target, message in {"see": "Did you mean 'sea'", 9: "0 to 3", "dead": "left out"}.items():
        with pytest.raises(InputError, match=message):
            encoder.response(target)
    config = study.folder / "tiny/config.json"
    config.write_text((text := config.read_text()) + " ")
    with pytest.raises(InputError, match="is not the model that was fitted on"):
        encoder.predict("the ferry")
    config.write_text(text)


def test_the_commands_state_the_size_and_predict(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir((study := saved[0]).folder)
    assert main(["check"]) == 0
    stated = re.search(r"Saved models will take at most about ([\d.]+) MB", capsys.readouterr().out)
    size = 0
    for path in study.results.glob("mappings/**/*.h5"):
        with h5py.File(path) as file:
            file.visititems((items := {}).__setitem__)
            size += sum(getattr(own, "nbytes", 0) for own in items.values())
    assert size / 2 < 1e6 * float(stated[1]) - 5e4 < 4 * size
    assert (
        main(["predict", "--words", "last.csv", "--model", "both", "--output", f"{tmp_path}/a"])
        == 0
    )
    scan = Responses(study.results / "responses/s.h5").series("last")[:, 0]
    assert np.corrcoef(np.load(tmp_path / "a/predicted.npy")[:N_TRS, 0], scan)[0, 1] > 0.5
    assert main(["predict", "--target", "dusk", "--output", f"{tmp_path}/b"]) == 0
    assert "night" in pd.read_csv(tmp_path / "b/phrases.tsv", sep="\t").phrase[0]


def test_a_table_of_new_features_must_have_the_form_of_those_fitted(own):
    for story in own.dataset["stories"]:
        table = pd.read_csv(f"{story}.csv").assign(a=1, b=lambda t: t.onset % 3)
        table.to_csv(f"{story}-mine.csv", index=False)
    changes = {"features": {"mine": "{story}-mine.csv"}, "controls": [], "directions": "encoding"}
    encoder = own.study(save_models=True, **changes).run("fit").encoder()
    heard = {"words": "last.csv", "features": {"mine": "last-mine.csv"}}
    predicted = encoder.predict(n_trs=240, **heard)
    assert np.corrcoef(predicted[:, 0], own.signal["last"][:, 0])[0, 1] > 0.8
    table.rename(columns={"a": "b", "b": "a"}).to_csv("last-mine.csv", index=False)
    with pytest.raises(InputError, match="as events, with the columns a, b"):
        encoder.predict(**heard)
    with pytest.raises(InputError, match="Give its file as features"):
        encoder.predict("some words")
