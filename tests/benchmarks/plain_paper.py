"""Tables 3 to 7 for one subject, as one script on himalaya, transformers and plain torch.

It shares no code with lexicortex, so it is both the peer of `paper.py` and a check of its tables.
"""

import h5py
import numpy as np
import torch
from himalaya.backend import set_backend
from himalaya.kernel_ridge import KernelRidgeCV
from transformers import AutoModel, AutoTokenizer

from fakes import lagged
from plain_bilstm import PlainBiLSTM, predict_plain, train_plain
from plain_features import plain_hidden_states, plain_input_embeddings

BATCHES = {"n_targets_batch": 500, "n_targets_batch_refit": 500, "n_alphas_batch": 5}
"""himalaya's fastest at this size, with NumPy."""


def zscore(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def correlate(a, b):
    b = b.astype(np.float64)
    b -= b.mean(axis=0)
    return np.einsum("tv,tv->v", zscore(a), b) / np.maximum(b.std(axis=0), 1e-300) / len(a)


def r2(true, predicted):
    return 1 - np.mean((true - predicted) ** 2, axis=0) / true.var(axis=0)


def read_halves(path):
    with h5py.File(path) as file:
        repeats = file["individual_repeats"].astype(np.float32)[:]
    repeats = repeats[..., (repeats.std(axis=1) > 0).all(axis=0)]
    return repeats[0::2].mean(axis=0), repeats[1::2].mean(axis=0)


def ridge(inputs, targets, new):
    set_backend("numpy")
    mean = inputs.mean(axis=0)
    X, X_new = (lagged(side - mean, [1, 2, 3, 4]) for side in (inputs, new))
    model = KernelRidgeCV(np.logspace(1, 20, 20), kernel="precomputed", cv=3, solver_params=BATCHES)
    return model.fit(X @ X.T, targets).predict(X_new @ X.T)


def bilstm(inputs, targets, new, epochs):
    model = PlainBiLSTM(inputs.shape[1], targets.shape[1])
    train_plain(model, zscore(inputs), targets, round(0.8 * len(inputs)), epochs, keep_best=False)
    return predict_plain(model, (new - inputs.mean(axis=0)) / inputs.std(axis=0)).astype("f4")


def cells(mapping, X, odd, even, high, ceiling):
    """Each table's cells for one mapping and feature set, in both orders of the halves."""
    for train, test in ((odd, even), (even, odd)):
        predicted = mapping(X, zscore(train), X)
        observed = (test - train.mean(axis=0)) / train.std(axis=0)
        r = correlate(observed, predicted)
        yield ("encoding", "all", "r"), r.mean()
        yield ("encoding", "high_ev", "r"), r[high].mean()
        yield ("encoding", "high_ev", "r2_norm"), (r2(observed, predicted) / ceiling)[high].mean()
        for voxels, used in (("all", slice(None)), ("high_ev", high)):
            true, predicted = zscore(X), mapping(train[:, used], zscore(X), test[:, used])
            lengths = np.linalg.norm(true, axis=1) * np.linalg.norm(predicted.astype("f8"), axis=1)
            yield ("decoding", voxels, "r2"), r2(true, predicted).mean()
            cosines = (true * predicted).sum(axis=1)[lengths > 0] / lengths[lengths > 0]
            yield ("decoding", voxels, "cosine"), cosines.mean()


def tables(responses, words, models, random, epochs):
    """The count of high-EV voxels, and each cell by the labels of `scores.tsv`."""
    odd, even = read_halves(responses)
    half = correlate(odd, even)
    high, ceiling = (half > 0) & (half**2 > 0.1), 2 * half / (1 + half)
    rows = np.floor(np.round(((words.onset + words.offset) / 2 - 10) / 2, 9))
    bins = [list(words.word[rows == row].str.lower()) for row in range(len(odd))]
    features = {("random", "control"): random}
    for name in models:
        model, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
        features[name.split("/")[-1], "ie"] = plain_input_embeddings(model, tokenizer, bins)
        features[name.split("/")[-1], "hs"] = plain_hidden_states(model, tokenizer, bins)
    torch.manual_seed(0)
    scores = {}
    for labels, X in features.items():
        for name, mapping in {"ridge": ridge, "bilstm": lambda *a: bilstm(*a, epochs)}.items():
            for cell, value in cells(mapping, X, odd, even, high, ceiling):
                scores[*labels, name, *cell] = scores.get((*labels, name, *cell), 0) + value / 2
    return high.sum(), scores
