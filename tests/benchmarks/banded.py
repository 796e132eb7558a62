"""Banded ridge beside himalaya's random search, on simulated data, with as many weightings."""

from itertools import product

import numpy as np
from himalaya.backend import set_backend
from himalaya.kernel_ridge import MultipleKernelRidgeCV
from himalaya.ridge import GroupRidgeCV
from scipy.stats import zscore

from fakes import lagged
from lexicortex.arrays import Rows
from lexicortex.evaluation.metrics import correlate
from lexicortex.models.banded_ridge import BandedRidge
from lexicortex.protocols.protocol import time_blocks
from timing import fastest, report

ALPHAS, DELAYS, N_WEIGHTINGS, N_TEST = np.logspace(1, 7, 13), [1, 2, 3, 4], 16, 291


def simulate(n_trs, widths, n_voxels):
    """Bands with power-law spectra. Each voxel has its own share of each, and is mostly noise."""
    rng, n = np.random.default_rng(0), n_trs + N_TEST
    shares = rng.dirichlet([0.5] * len(widths), n_voxels).T * rng.beta(0.7, 2.5, n_voxels)
    Y = rng.standard_normal((n, n_voxels), np.float32) * np.sqrt(1 - shares.sum(0), dtype="f4")
    bands = []
    for width, share in zip(widths, shares, strict=True):
        rotation = np.linalg.qr(rng.standard_normal((width, width)))[0]
        bands.append(zscore(rng.standard_normal((n, width)) / np.arange(1, width + 1) @ rotation))
        sources = zscore(lagged(bands[-1], DELAYS) @ rng.standard_normal((4 * width, 32)))
        Y += sources.astype("f4") @ (
            rng.standard_normal((32, n_voxels)) * (share / 32) ** 0.5
        ).astype("f4")
    return [band.astype(np.float32) for band in bands], Y


def race(n_trs, widths, n_voxels, tuning_targets):
    bands, Y = simulate(n_trs, widths, n_voxels)
    runs, train = np.zeros(len(Y), int), np.arange(n_trs)
    folds = time_blocks(train, 5, gap=0)

    def ours():
        X, model = np.hstack(bands), BandedRidge(widths, DELAYS, ALPHAS, N_WEIGHTINGS)
        model.fit(X, Y[:n_trs], Rows(train, runs), folds)
        return model.predict(X, Rows(np.arange(n_trs, len(Y)), runs))

    def peer(setting, targets):
        """It gets bands of equal variance too, and the form that suits the shape."""
        backend, n_targets, n_alphas = setting
        set_backend(backend)
        scaled = [lagged(band, DELAYS) * (sum(widths) / band.shape[1]) ** 0.5 for band in bands]
        search = {"n_iter": N_WEIGHTINGS, "alphas": ALPHAS, "progress_bar": False}
        search |= {"n_targets_batch": n_targets, "n_targets_batch_refit": n_targets}
        common = {"solver_params": search | {"n_alphas_batch": n_alphas}, "cv": folds}
        if 4 * sum(widths) > n_trs:
            kernels = np.array([X @ X[:n_trs].T for X in scaled])
            model = MultipleKernelRidgeCV("precomputed", random_state=0, **common)
            return np.asarray(model.fit(kernels[:, :n_trs], targets).predict(kernels[:, n_trs:]))
        X, groups = np.hstack(scaled), np.repeat(range(len(widths)), 4 * np.array(widths))
        model = GroupRidgeCV(groups, random_state=0, **common)
        return np.asarray(model.fit(X[:n_trs], targets).predict(X[n_trs:]))

    settings = [
        (backend, *sizes) for backend, sizes in product(["numpy", "torch"], [(500, 5), (2000, 13)])
    ]
    best = min(settings, key=lambda own: fastest(lambda: peer(own, Y[:n_trs, :tuning_targets]))[0])
    (our_time, predicted), (peer_time, theirs) = (
        fastest(ours),
        fastest(lambda: peer(best, Y[:n_trs])),
    )
    r = [correlate(Y[n_trs:], own).mean() for own in (predicted, theirs)]
    note = f"himalaya at {best}. Held-out r is {r[0]:.4f} against {r[1]:.4f}."
    report(f"Banded ridge {n_trs:,} x {widths} -> {n_voxels:,}", our_time, peer_time, 3, note)


if __name__ == "__main__":
    race(291, [768, 768, 1], 81_126, tuning_targets=6000)
    race(2000, [64, 64, 1], 20_000, tuning_targets=1000)
