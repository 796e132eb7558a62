"""Tune a himalaya estimator, then time its fit and prediction beside ours, on simulated data."""

import numpy as np
from himalaya.backend import set_backend

from lexicortex.models import RidgeCV
from timing import fastest, report

N_VOXELS = 81_126
N_TEST = 291


def simulate(n_trs, dimensions=768, delays=4):
    """Delayed features with a power-law spectrum, and voxels that are mostly noise.

    White features would flatter our solver, whose cost grows with the spectrum's range.
    """
    rng = np.random.default_rng(0)
    n = n_trs + N_TEST
    rotation = np.linalg.qr(rng.standard_normal((dimensions, dimensions)))[0]
    strengths = np.arange(1, dimensions + 1) ** -0.5
    features = rng.standard_normal((n + delays, dimensions)) * strengths @ rotation
    features /= features.std(axis=0)
    X = np.hstack([features[delay : delay + n] for delay in range(delays)], dtype=np.float32)
    sources = X[:n_trs] @ rng.standard_normal((X.shape[1], 64))
    mixing = rng.standard_normal((64, N_VOXELS)) * np.sqrt(rng.beta(0.35, 3, N_VOXELS) / 64)
    Y = rng.standard_normal((n_trs, N_VOXELS), dtype=np.float32)
    Y += (sources / sources.std(axis=0)).astype(np.float32) @ mixing.astype(np.float32)
    return X[:n_trs], Y, X[n_trs:]


def race(peer, settings, *, n_trs, alphas, folds, tuning_targets, repeats, goal):
    X, Y, X_test = simulate(n_trs)

    def solve(model, targets):
        model.fit(X, targets)
        return np.asarray(model.best_alphas_), np.asarray(model.predict(X_test))

    def solve_with_peer(setting, targets):
        backend, n_targets, n_alphas = setting
        set_backend(backend)
        batches = {
            "n_targets_batch": n_targets,
            "n_targets_batch_refit": n_targets,
            "n_alphas_batch": n_alphas,
        }
        return solve(peer(alphas=alphas, cv=folds, solver_params=batches), targets)

    def trial(setting):
        seconds, _ = fastest(lambda: solve_with_peer(setting, Y[:, :tuning_targets]))
        print(f"  himalaya (back end, targets, alphas) = {setting}: {seconds:.2f} s", flush=True)
        return seconds

    best = min(settings, key=trial)
    our_time, (our_alphas, ours) = fastest(lambda: solve(RidgeCV(alphas, folds), Y), repeats)
    peer_time, (peer_alphas, theirs) = fastest(lambda: solve_with_peer(best, Y), repeats)

    same = np.isclose(our_alphas, peer_alphas, rtol=1e-3)
    # Above 10⁷ himalaya's float32 scores tie, and it takes the largest alpha.
    untied = np.minimum(our_alphas, peer_alphas) < 1e7
    difference = np.abs(ours - theirs)[:, same].max() / np.abs(theirs).max()
    report(
        f"Ridge {n_trs:,} x {X.shape[1]:,} -> {N_VOXELS:,}",
        our_time,
        peer_time,
        goal,
        f"himalaya at {best}. {same[untied].mean():.2%} of alphas below 1e7 agree; "
        f"there, predictions differ by at most {difference:.0e} of the largest.",
    )
